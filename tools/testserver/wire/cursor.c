#include "wire/cursor.h"

#include "data/charset.h"

char *cursor_text(struct cursor *cursor, size_t count, struct arena *arena)
{
    struct buffer text = {0};

    charset_decode(CODE_PAGE_UTF16, cursor_take(cursor, count * 2), &text);
    return arena_take(arena, &text);
}

void put_integer(struct buffer *out, uint64_t value, size_t size)
{
    buffer_append(out, &value, size);
}

void put_counted_text(struct buffer *out, const char *text, size_t count_size)
{
    size_t start = put_length_start(out, count_size);

    charset_encode(CODE_PAGE_UTF16, slice_of(text), out);
    bytes_store(out->data + start - count_size, (out->size - start) / 2, count_size);
}

size_t put_length_start(struct buffer *out, size_t size)
{
    put_integer(out, 0, size);
    return out->size;
}

void put_length_end(struct buffer *out, size_t start, size_t size)
{
    bytes_store(out->data + start - size, out->size - start, size);
}
