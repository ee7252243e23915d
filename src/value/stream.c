#include "value/stream.h"

#include "value/character.h"
#include "value/frame.h"
#include "value/utf8.h"

#define PIECE_SIZE (8 * KIB)

static void rewind_stream(struct value_stream *stream)
{
    *stream = (struct value_stream){.converter = stream->converter, .measured = stream->measured};
}

void value_stream_start(struct value_stream *stream, const struct converter *converter)
{
    *stream = (struct value_stream){.converter = converter};
}

/* Converts the front of `part`, by way of a copy that has padding and starts with a whole character. */
static void take_piece(struct value_stream *stream, struct slice *part, struct buffer *out)
{
    uint8_t text[UTF8_MOST_BYTES + PIECE_SIZE + SLICE_PADDING];
    uint8_t converted[sizeof text * VALUE_EXPANSION];
    size_t taken = part->size < PIECE_SIZE ? part->size : PIECE_SIZE;
    size_t size = stream->split_size + taken;

    memcpy(text, stream->split, stream->split_size);
    memcpy(text + stream->split_size, part->data, taken);
    memset(text + size, 0, SLICE_PADDING);
    *part = slice_after(*part, taken);

    struct slice whole = {text, utf8_whole_characters((struct slice){text, size})};
    struct encoded piece = character_transcode(stream->converter, whole, converted);

    stream->split_size = size - whole.size;
    memcpy(stream->split, text + whole.size, stream->split_size);
    if (piece.status != VALUE_OK)
        stream->status = piece.status;
    if (value_is_fault(piece.status))
        return;
    stream->size += (size_t)(piece.end - converted);
    if (out)
        buffer_append(out, converted, (size_t)(piece.end - converted));
}

/* `out` is NULL while measuring. */
static bool take_part(struct value_stream *stream, struct slice part, uint64_t most_size, struct buffer *out)
{
    const struct column *column = stream->converter->column;

    if (!stream->started)
        part = character_skip_preamble(column, part);
    stream->started = true;
    if (column_is_binary(column)) {
        stream->size += part.size;
        if (out)
            buffer_append(out, part.data, part.size);
    } else {
        while (part.size > 0 && !value_is_fault(stream->status) && stream->size <= most_size)
            take_piece(stream, &part, out);
    }
    if (stream->size > most_size)
        stream->status = VALUE_TOO_LONG;
    return !value_is_fault(stream->status);
}

bool value_stream_measure(struct value_stream *stream, struct slice part)
{
    return take_part(stream, part, stream->converter->capacity, NULL);
}

enum value_status value_stream_judge(struct value_stream *stream)
{
    if (stream->split_size > 0 && !value_is_fault(stream->status))
        stream->status = VALUE_NOT_UTF8;
    stream->measured = stream->size;
    return stream->status;
}

void value_stream_begin(struct value_stream *stream, struct buffer *out)
{
    uint8_t *end =
        frame_write_prefix(stream->converter, stream->measured, buffer_reserve(out, FRAME_MOST_BYTES));

    out->size = (size_t)(end - out->data);
    rewind_stream(stream);
}

bool value_stream_write(struct value_stream *stream, struct slice part, struct buffer *out)
{
    return take_part(stream, part, stream->measured, out);
}

bool value_stream_end(struct value_stream *stream, struct buffer *out)
{
    uint8_t *end =
        frame_write_suffix(stream->converter, stream->measured, buffer_reserve(out, FRAME_MOST_BYTES));

    out->size = (size_t)(end - out->data);
    return stream->size == stream->measured && stream->split_size == 0 && !value_is_fault(stream->status);
}
