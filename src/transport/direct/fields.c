#include "transport/direct/fields.h"

#include <unistr.h>

#include "base/memory.h"

#define LONGEST_UTF8_CHARACTER 4

char *fields_decode_text(struct slice utf16)
{
    size_t count = utf16.size / 2;
    uint16_t *units = memory_zeroed(count + 1, sizeof *units);
    struct buffer text = {0};

    if (count > 0)
        memcpy(units, utf16.data, count * sizeof *units);
    for (size_t done = 0; done < count;) {
        ucs4_t character;

        done += (size_t)u16_mbtouc(&character, units + done, count - done);
        uint8_t *end = buffer_reserve(&text, LONGEST_UTF8_CHARACTER);
        text.size += (size_t)u8_uctomb(end, character ? character : ' ', LONGEST_UTF8_CHARACTER);
    }
    free(units);
    return buffer_take_text(&text);
}

void fields_put_number(struct buffer *out, uint64_t number, size_t size)
{
    buffer_append(out, &number, size);
}

void fields_put_text(struct buffer *out, struct slice utf16, size_t count_size)
{
    fields_put_number(out, utf16.size / 2, count_size);
    buffer_append(out, utf16.data, utf16.size);
}
