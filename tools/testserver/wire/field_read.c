/* Values from a client: finding their ends, refusing what the real server refuses, and decoding. */
#include <math.h>
#include <stdlib.h>

#include "data/charset.h"
#include "data/exact.h"
#include "data/moment.h"
#include "wire/field.h"

#define MINUTES_PER_DAY 1440
#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* Up to 8 bytes, without the call that copying a variable size would cost. */
ALWAYS_INLINE uint64_t load(const uint8_t *from, size_t size)
{
    if (size >= 4)
        return bytes_load(from, 4) | bytes_load(from + size - 4, 4) << (8 * (size - 4));
    return from[0] | (uint64_t)from[size / 2] << (8 * (size / 2)) |
           (uint64_t)from[size - 1] << (8 * (size - 1));
}

ALWAYS_INLINE unsigned __int128 load_magnitude(struct slice decimal)
{
    if (decimal.size <= 9)
        return load(decimal.data + 1, decimal.size - 1);
    return (unsigned __int128)load(decimal.data + 9, decimal.size - 9) << 64 |
           bytes_load(decimal.data + 1, 8);
}

static double load_real(struct slice bytes)
{
    float narrow;
    double wide;

    if (bytes.size == sizeof narrow) {
        memcpy(&narrow, bytes.data, sizeof narrow);
        return narrow;
    }
    memcpy(&wide, bytes.data, sizeof wide);
    return wide;
}

/* The size of the time of day in a time, datetime2 or datetimeoffset. */
static size_t time_size(struct type type)
{
    return (size_t)type.length - (type.id == TYPE_TIME ? 0 : FIELD_DATE_SIZE) -
           (type.id == TYPE_DATETIMEOFFSET ? 2 : 0);
}

static struct moment load_moment(struct type type, const uint8_t *bytes)
{
    if (type.id == TYPE_DATE)
        return (struct moment){(int64_t)load(bytes, FIELD_DATE_SIZE) * TICKS_PER_DAY, 0};
    if (type.id == TYPE_SMALLDATETIME)
        return (struct moment){(DAY_1900 + (int64_t)load(bytes, 2)) * TICKS_PER_DAY +
                                   (int64_t)load(bytes + 2, 2) * TICKS_PER_MINUTE,
                               0};
    if (type.id == TYPE_DATETIME)
        return (struct moment){(DAY_1900 + (int32_t)load(bytes, 4)) * TICKS_PER_DAY +
                                   moment_ticks_from_steps((int64_t)load(bytes + 4, 4)),
                               0};

    size_t size = time_size(type);
    int64_t day = type.id == TYPE_TIME ? 0 : (int64_t)load(bytes + size, FIELD_DATE_SIZE);
    int offset = type.id == TYPE_DATETIMEOFFSET ? (int16_t)load(bytes + size + FIELD_DATE_SIZE, 2) : 0;
    int64_t time = (int64_t)load(bytes, size) * (int64_t)exact_power(MOST_FRACTION_DIGITS - type.scale);
    return (struct moment){day * TICKS_PER_DAY + time + offset * TICKS_PER_MINUTE, offset};
}

static bool is_valid_moment(const struct field_format *format, const uint8_t *bytes)
{
    struct type type = format->type;

    if (type.id == TYPE_SMALLDATETIME)
        return load(bytes + 2, 2) < MINUTES_PER_DAY;
    if (type.id == TYPE_DATETIME) {
        int64_t day = DAY_1900 + (int64_t)(int32_t)load(bytes, 4);

        return day >= DAY_1753 && day < DAY_10000 &&
               load(bytes + 4, 4) < MINUTES_PER_DAY * UINT64_C(60) * DATETIME_STEPS_PER_SECOND;
    }
    if (load(bytes, time_size(type)) >= format->limit ||
        (type.id != TYPE_TIME && load(bytes + time_size(type), FIELD_DATE_SIZE) >= DAY_10000))
        return false;
    if (type.id != TYPE_DATETIMEOFFSET)
        return true;

    struct moment local = load_moment(type, bytes);
    return abs(local.offset) <= LARGEST_OFFSET && local.ticks >= 0 && local.ticks < DAY_10000 * TICKS_PER_DAY;
}

static bool is_valid_variant(struct slice variant);

ALWAYS_INLINE bool is_valid(const struct field_format *format, struct slice bytes)
{
    switch (format->type.id) {
    case TYPE_DECIMAL:
    case TYPE_NUMERIC:
        return bytes.data[0] <= 1 && load_magnitude(bytes) < format->limit;
    case TYPE_DATE:
        return load(bytes.data, FIELD_DATE_SIZE) < DAY_10000;
    case TYPE_BIT:
        return bytes.data[0] <= 1;
    case TYPE_REAL:
    case TYPE_FLOAT:
        return isfinite(load_real(bytes));
    case TYPE_VARIANT:
        return is_valid_variant(bytes);
    default:
        return is_valid_moment(format, bytes.data);
    }
}

ALWAYS_INLINE enum field_status check_size(const struct field_format *format, uint64_t size)
{
    if (size < format->least_size || size > format->most_size)
        return FIELD_BAD_LENGTH;
    return (size & 1 & type_is_wide(format->type)) ? FIELD_ODD_LENGTH : FIELD_PRESENT;
}

static bool is_valid_variant(struct slice variant)
{
    struct field_format format;
    struct slice bytes;

    return field_open_variant(variant, &format, &bytes) && check_size(&format, bytes.size) == FIELD_PRESENT &&
           (!format.has_invalid_values || is_valid(&format, bytes));
}

static enum field_status take_chunks(const struct field_format *format, struct cursor *cursor,
                                     struct slice *bytes)
{
    uint64_t promised = cursor_integer(cursor, 8);
    uint64_t total = 0;
    uint64_t size;

    if (promised == FIELD_CHUNKED_NULL)
        return FIELD_NULL;
    *bytes = cursor->rest;
    while ((size = cursor_integer(cursor, 4)) > 0) {
        total += size;
        if (total > format->most_size)
            return FIELD_BAD_CHUNKS;
        cursor_take(cursor, size);
    }
    if (cursor->overran)
        return FIELD_INCOMPLETE;
    bytes->size -= cursor->rest.size;
    return promised == FIELD_UNKNOWN_TOTAL || promised == total ? check_size(format, total)
                                                                : FIELD_BAD_CHUNKS;
}

/* The framings that are too rare to be worth inlining. */
static enum field_status take_large(const struct field_format *format, struct cursor *cursor,
                                    struct slice *bytes)
{
    if (format->framing == FRAMING_CHUNKS)
        return take_chunks(format, cursor, bytes);
    if (format->framing == FRAMING_TEXT_POINTER) {
        uint64_t pointer_size = cursor_integer(cursor, 1);

        if (pointer_size != FIELD_TEXT_POINTER_SIZE)
            return pointer_size == 0 ? FIELD_NULL : FIELD_BAD_LENGTH;
        cursor_take(cursor, FIELD_TEXT_POINTER_SIZE + FIELD_TIMESTAMP_SIZE);
    }

    uint64_t size = cursor_integer(cursor, 4);
    if (format->framing == FRAMING_LONG && size == (format->type.id == TYPE_VARIANT ? 0 : UINT32_MAX))
        return FIELD_NULL;
    if (check_size(format, size) == FIELD_PRESENT)
        *bytes = cursor_take(cursor, size);
    return check_size(format, size);
}

ALWAYS_INLINE enum field_status take_framed(const struct field_format *format, struct cursor *cursor,
                                            struct slice *bytes)
{
    uint64_t size = format->most_size;

    if (format->framing == FRAMING_BYTE) {
        if ((size = cursor_integer(cursor, 1)) == 0)
            return FIELD_NULL;
    } else if (format->framing == FRAMING_SHORT) {
        if ((size = cursor_integer(cursor, 2)) == FIELD_SHORT_NULL)
            return FIELD_NULL;
    } else if (format->framing != FRAMING_NONE) {
        /* Copies, so that the caller's cursor and slice can stay in registers. */
        struct cursor moved = *cursor;
        struct slice taken = {0};
        enum field_status status = take_large(format, &moved, &taken);

        *cursor = moved;
        *bytes = taken;
        return status;
    }

    enum field_status status = check_size(format, size);
    if (status == FIELD_PRESENT)
        *bytes = cursor_take(cursor, size);
    return status;
}

ALWAYS_INLINE enum field_status take(const struct field_format *format, struct cursor *cursor,
                                     struct slice *bytes)
{
    enum field_status status = take_framed(format, cursor, bytes);

    if (cursor->overran)
        return FIELD_INCOMPLETE;
    if (status == FIELD_PRESENT && format->has_invalid_values && bytes->size > 0 && !is_valid(format, *bytes))
        return FIELD_BAD_VALUE;
    return status;
}

enum field_status field_take(const struct field_format *format, struct cursor *cursor, struct slice *bytes)
{
    return take(format, cursor, bytes);
}

enum field_status field_skip_row(const struct field_format *formats, size_t count, struct cursor *cursor,
                                 size_t *column)
{
    struct cursor moved = {cursor->rest, false};
    struct slice bytes = {0};

    for (size_t i = 0; i < count; i++) {
        enum field_status status = take(&formats[i], &moved, &bytes);

        if (status > FIELD_NULL) {
            *column = i;
            return status;
        }
    }
    *cursor = moved;
    return FIELD_PRESENT;
}

static struct value decode_chunks(const struct field_format *format, struct slice chunks,
                                  struct buffer *scratch)
{
    struct cursor cursor = {chunks, false};
    bool is_text = type_family(format->type) == FAMILY_TEXT;
    struct buffer joined = {0};

    while (cursor.rest.size > 0) {
        struct slice chunk = cursor_take(&cursor, cursor_integer(&cursor, 4));

        buffer_append(is_text ? &joined : scratch, chunk.data, chunk.size);
    }
    if (!is_text)
        return value_bytes(buffer_slice(scratch));
    charset_decode(type_code_page(format->type), buffer_slice(&joined), scratch);
    buffer_free(&joined);
    return value_text(buffer_slice(scratch));
}

static int64_t load_integer(struct type type, struct slice bytes)
{
    uint64_t bits = load(bytes.data, bytes.size);

    if (type.id == TYPE_MONEY)
        return (int64_t)(bits << 32 | bits >> 32);
    return bytes.size == 2 ? (int16_t)bits : bytes.size == 4 ? (int32_t)bits : (int64_t)bits;
}

struct value field_decode(const struct field_format *format, struct slice bytes, struct buffer *scratch)
{
    struct type type = format->type;
    struct value value = value_bytes(bytes);

    scratch->size = 0;
    if (format->framing == FRAMING_CHUNKS)
        return decode_chunks(format, bytes, scratch);
    switch (type_family(type)) {
    case FAMILY_INTEGER:
    case FAMILY_MONEY:
        return value_integer(load_integer(type, bytes));
    case FAMILY_FLOAT:
        return value_real(load_real(bytes));
    case FAMILY_DECIMAL:
        exact_to_value(
            (struct exact){(exact_units)load_magnitude(bytes) * (bytes.data[0] ? 1 : -1), type.scale}, type,
            scratch, &value);
        return value;
    case FAMILY_MOMENT:
        moment_to_value(load_moment(type, bytes.data), type, scratch, &value);
        return value;
    case FAMILY_TEXT:
        charset_decode(type_code_page(type), bytes, scratch);
        return value_text(buffer_slice(scratch));
    default:
        return value;
    }
}
