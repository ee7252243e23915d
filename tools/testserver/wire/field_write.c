/* Values for a client. */
#include <sys/param.h>

#include "data/charset.h"
#include "data/exact.h"
#include "data/moment.h"
#include "wire/field.h"

static void write_moment(struct type type, struct moment moment, struct buffer *out)
{
    int64_t ticks = moment.ticks - moment.offset * TICKS_PER_MINUTE;
    int64_t day = ticks / TICKS_PER_DAY;
    int64_t time = ticks % TICKS_PER_DAY;

    if (type.id == TYPE_DATETIME || type.id == TYPE_SMALLDATETIME) {
        put_integer(out, (uint64_t)(day - DAY_1900), (size_t)type.length / 2);
        put_integer(
            out,
            (uint64_t)(type.id == TYPE_DATETIME ? moment_steps_from_ticks(time) : time / TICKS_PER_MINUTE),
            (size_t)type.length / 2);
        return;
    }
    if (type.id != TYPE_DATE)
        put_integer(out, (uint64_t)(time / exact_power(MOST_FRACTION_DIGITS - type.scale)),
                    (size_t)type_fractional(TYPE_TIME, type.scale).length);
    if (type.id != TYPE_TIME)
        put_integer(out, (uint64_t)day, FIELD_DATE_SIZE);
    if (type.id == TYPE_DATETIMEOFFSET)
        put_integer(out, (uint64_t)moment.offset, 2);
}

void field_write_bare(struct type type, struct value value, struct buffer *out)
{
    uint64_t bits = (uint64_t)value.integer;
    exact_units units;

    switch (type_family(type)) {
    case FAMILY_INTEGER:
    case FAMILY_MONEY:
        put_integer(out, type.id == TYPE_MONEY ? bits << 32 | bits >> 32 : bits, (size_t)type.length);
        break;
    case FAMILY_DECIMAL:
        units = exact_from_value(type, value).units;
        buffer_append_byte(out, units >= 0);
        buffer_append(out, &(exact_units){units < 0 ? -units : units}, (size_t)type.length - 1);
        break;
    case FAMILY_FLOAT:
        if (type.id == TYPE_REAL)
            buffer_append(out, &(float){(float)value.real}, sizeof(float));
        else
            buffer_append(out, &value.real, sizeof value.real);
        break;
    case FAMILY_MOMENT:
        write_moment(type, moment_from_value(type, value), out);
        break;
    case FAMILY_TEXT:
        charset_encode(type_code_page(type), value.bytes, out);
        break;
    default:
        buffer_append(out, value.bytes.data, value.bytes.size);
    }
}

static void write_large(const struct field_format *format, struct value value, size_t text_size,
                        struct buffer *out)
{
    static const uint8_t pointer[1 + FIELD_TEXT_POINTER_SIZE + FIELD_TIMESTAMP_SIZE] = {
        FIELD_TEXT_POINTER_SIZE};
    bool is_chunked = format->framing == FRAMING_CHUNKS;

    if (is_chunked)
        put_integer(out, 0, 8);
    else
        buffer_append(out, pointer, sizeof pointer);

    size_t start = put_length_start(out, 4);
    field_write_bare(format->type, value, out);
    if (format->type.id != TYPE_XML)
        out->size =
            start + MIN(out->size - start, text_size - (type_is_wide(format->type) ? text_size % 2 : 0));
    put_length_end(out, start, 4);
    if (is_chunked && out->size > start) {
        bytes_store(out->data + start - 4 - 8, out->size - start, 8);
        put_integer(out, 0, 4);
    }
}

void field_write(const struct field_format *format, struct value value, size_t text_size, struct buffer *out)
{
    static const struct {
        size_t size;
        uint64_t null;
    } lengths[] = {
        [FRAMING_NONE] = {0, 0},
        [FRAMING_BYTE] = {1, 0},
        [FRAMING_SHORT] = {2, FIELD_SHORT_NULL},
        [FRAMING_LONG] = {4, 0},
        [FRAMING_CHUNKS] = {8, FIELD_CHUNKED_NULL},
        [FRAMING_TEXT_POINTER] = {1, 0},
    };
    size_t size = lengths[format->framing].size;

    if (value.kind == VALUE_NULL && format->framing != FRAMING_NONE) {
        put_integer(out, lengths[format->framing].null, size);
    } else if (format->framing >= FRAMING_CHUNKS) {
        write_large(format, value, text_size, out);
    } else {
        size_t start = put_length_start(out, size);

        field_write_bare(format->type, value, out);
        put_length_end(out, start, size);
    }
}
