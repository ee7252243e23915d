/* Values as TDS carries them, and the TYPE_INFO that describes them ([MS-TDS] 2.2.5). */
#ifndef TESTSERVER_WIRE_FIELD_H
#define TESTSERVER_WIRE_FIELD_H

#include "data/type.h"
#include "data/value.h"
#include "wire/cursor.h"

#define FIELD_SHORT_NULL UINT16_MAX
#define FIELD_CHUNKED_NULL UINT64_MAX
#define FIELD_UNKNOWN_TOTAL (UINT64_MAX - 1)
#define FIELD_TEXT_POINTER_SIZE 16
#define FIELD_TIMESTAMP_SIZE 8
#define FIELD_DATE_SIZE 3
#define FIELD_LARGEST_DECIMAL 17
#define FIELD_LARGEST_VARIANT 8009

/* How a value's length is given. */
enum framing {
    FRAMING_NONE,
    FRAMING_BYTE,
    FRAMING_SHORT,
    FRAMING_LONG,
    FRAMING_CHUNKS,
    FRAMING_TEXT_POINTER,
};

struct field_format {
    struct type type;
    enum framing framing;
    size_t least_size;
    size_t most_size;
    bool has_invalid_values;
    unsigned __int128 limit; /* above every decimal magnitude, or time of day */
};

enum field_status {
    FIELD_PRESENT,
    FIELD_NULL,
    FIELD_INCOMPLETE,
    FIELD_BAD_LENGTH,
    FIELD_ODD_LENGTH,
    FIELD_BAD_CHUNKS,
    FIELD_BAD_VALUE,
};

struct field_format field_format_of(struct type type, bool is_nullable);

/* False for a type that a client may not send. In a bulk load a table's name follows the legacy types. */
bool field_read_format(struct cursor *cursor, bool is_bulk, struct field_format *format);
void field_write_format(const struct field_format *format, struct buffer *out);

/* Splits a sql_variant into the format and bytes of what it holds. False if it is malformed. */
bool field_open_variant(struct slice variant, struct field_format *format, struct slice *bytes);
void field_write_variant(struct type type, struct value value, struct buffer *out);

/* Takes one value and checks its length and range. `bytes` is for field_decode. */
enum field_status field_take(const struct field_format *format, struct cursor *cursor, struct slice *bytes);

/* Takes and checks a row's values. Returns the first fault, with its column, or FIELD_PRESENT. */
enum field_status field_skip_row(const struct field_format *formats, size_t count, struct cursor *cursor,
                                 size_t *column);

/* The result points into `bytes` or `scratch`. */
struct value field_decode(const struct field_format *format, struct slice bytes, struct buffer *scratch);

/* The value alone, with no length. */
void field_write_bare(struct type type, struct value value, struct buffer *out);

/* Large values are cut to `text_size` bytes. */
void field_write(const struct field_format *format, struct value value, size_t text_size, struct buffer *out);

#endif
