/* A text or binary value that arrives in parts, such as a LOB in a side file, in bounded memory.
 *
 * The value is read twice, because nothing can be taken back once it is sent:
 *
 *     value_stream_start, value_stream_measure for each part, value_stream_judge
 *     value_stream_begin, value_stream_write for each part, value_stream_end
 *
 * Parts are UTF-8 for a text column and plain bytes, never hex, for a binary one. They may end anywhere, even
 * inside a character, and need no padding. The first part is the whole value or at least
 * VALUE_STREAM_FIRST_PART bytes of it. A stream owns no memory, and belongs to its converter's thread. */
#ifndef PARBCP_VALUE_STREAM_H
#define PARBCP_VALUE_STREAM_H

#include "value/convert.h"

#define VALUE_STREAM_FIRST_PART KIB

struct value_stream {
    const struct converter *converter;
    uint64_t size;     /* of the converted parts so far */
    uint64_t measured; /* of the whole value, once it is judged */
    uint8_t split[4];  /* the start of a character that the last part ended in */
    size_t split_size;
    bool started;
    enum value_status status;
};

/* The converter's column is text or binary, as column_is_text and column_is_binary tell. */
void value_stream_start(struct value_stream *stream, const struct converter *converter);

/* Returns false once the value is known to be at fault, so that the rest need not be read. */
bool value_stream_measure(struct value_stream *stream, struct slice part);

/* VALUE_OK, VALUE_DAMAGED or a fault, which value_status_cause names. */
enum value_status value_stream_judge(struct value_stream *stream);

/* These append to `out`, which the caller may empty between calls. They return false if the parts are not
 * the ones that were measured. The row is then broken, and its batch must be abandoned. */
void value_stream_begin(struct value_stream *stream, struct buffer *out);
bool value_stream_write(struct value_stream *stream, struct slice part, struct buffer *out);
bool value_stream_end(struct value_stream *stream, struct buffer *out);

#endif
