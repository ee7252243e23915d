#include "value/wire.h"

/* The types that TDS can send bare. */
static const uint8_t bare_sizes[SQL_TYPE_COUNT] = {
    [SQL_TINYINT] = 1, [SQL_SMALLINT] = 2,      [SQL_INT] = 4,      [SQL_BIGINT] = 8,
    [SQL_BIT] = 1,     [SQL_SMALLMONEY] = 4,    [SQL_MONEY] = 8,    [SQL_REAL] = 4,
    [SQL_FLOAT] = 8,   [SQL_SMALLDATETIME] = 4, [SQL_DATETIME] = 8,
};

static const struct {
    unsigned prefix_size;
    uint64_t null_prefix;
} framings[] = {
    [WIRE_BYTE_SIZED] = {1, 0},
    [WIRE_SHORT_SIZED] = {2, WIRE_SHORT_NULL},
    [WIRE_CHUNKED] = {8, WIRE_CHUNKED_NULL},
    [WIRE_TEXT_POINTER] = {1, 0},
    [WIRE_LONG_SIZED] = {4, 0},
};

unsigned wire_time_size(unsigned scale)
{
    if (scale <= 2)
        return 3;
    return scale <= 4 ? 4 : 5;
}

struct wire_layout wire_layout_of(const struct column *column)
{
    unsigned time_size = wire_time_size(column->scale);

    if (bare_sizes[column->type])
        return (struct wire_layout){column->nullable ? WIRE_BYTE_SIZED : WIRE_BARE, bare_sizes[column->type]};
    switch (column->type) {
    case SQL_DECIMAL:
    case SQL_NUMERIC:
        return (struct wire_layout){WIRE_BYTE_SIZED, WIRE_DECIMAL_SIZE};
    case SQL_DATE:
        return (struct wire_layout){WIRE_BYTE_SIZED, WIRE_DATE_SIZE};
    case SQL_TIME:
        return (struct wire_layout){WIRE_BYTE_SIZED, time_size};
    case SQL_DATETIME2:
        return (struct wire_layout){WIRE_BYTE_SIZED, time_size + WIRE_DATE_SIZE};
    case SQL_DATETIMEOFFSET:
        return (struct wire_layout){WIRE_BYTE_SIZED, time_size + WIRE_DATE_SIZE + WIRE_OFFSET_SIZE};
    case SQL_UNIQUEIDENTIFIER:
        return (struct wire_layout){WIRE_BYTE_SIZED, WIRE_GUID_SIZE};
    case SQL_TEXT:
    case SQL_NTEXT:
    case SQL_IMAGE:
        return (struct wire_layout){WIRE_TEXT_POINTER, 0};
    case SQL_XML:
    case SQL_JSON:
        return (struct wire_layout){WIRE_CHUNKED, 0};
    case SQL_VARIANT:
        return (struct wire_layout){WIRE_LONG_SIZED, 0};
    default:
        return (struct wire_layout){column->max_bytes == COLUMN_UNLIMITED ? WIRE_CHUNKED : WIRE_SHORT_SIZED,
                                    0};
    }
}

uint8_t *wire_write_null(enum wire_framing framing, uint8_t *out)
{
    return bytes_store(out, framings[framing].null_prefix, framings[framing].prefix_size);
}

static bool take_bytes(struct slice *rest, uint64_t size, struct slice *taken)
{
    if (rest->size < size)
        return false;
    *taken = (struct slice){rest->data, size};
    *rest = slice_after(*rest, size);
    return true;
}

static bool take_number(struct slice *rest, size_t size, uint64_t *number)
{
    struct slice bytes;

    if (!take_bytes(rest, size, &bytes))
        return false;
    *number = 0;
    while (size > 0)
        *number = *number << 8 | bytes.data[--size];
    return true;
}

static bool take_counted(struct slice *rest, struct slice *taken)
{
    uint64_t size;

    return take_number(rest, sizeof(uint32_t), &size) && take_bytes(rest, size, taken);
}

/* The first walk copies nothing, because a caller may ask many times while a long value arrives. */
static bool take_chunks(struct slice *rest, struct slice *joined, struct buffer *spill)
{
    struct slice chunks = *rest;
    struct slice chunk;
    size_t count = 0;

    do {
        if (!take_counted(rest, &chunk))
            return false;
        if (count++ == 0)
            *joined = chunk;
    } while (chunk.size > 0);
    if (count <= 2)
        return true;
    spill->size = 0;
    while (take_counted(&chunks, &chunk) && chunk.size > 0)
        buffer_append(spill, chunk.data, chunk.size);
    *joined = buffer_slice(spill);
    return true;
}

static bool take_value(enum wire_framing framing, uint64_t prefix, struct slice *rest, struct slice *value,
                       struct buffer *spill)
{
    if (framing == WIRE_CHUNKED)
        return take_chunks(rest, value, spill);
    if (framing == WIRE_TEXT_POINTER)
        return take_bytes(rest, prefix + WIRE_TEXT_TIMESTAMP_SIZE, value) && take_counted(rest, value);
    return take_bytes(rest, prefix, value);
}

bool wire_read_large_cell(enum wire_framing framing, struct slice *rest, struct cell *cell,
                          struct buffer *spill)
{
    struct slice left = *rest;
    uint64_t prefix;

    if (!take_number(&left, framings[framing].prefix_size, &prefix))
        return false;
    *cell = (struct cell){{left.data, 0}, prefix == framings[framing].null_prefix};
    if (!cell->null && !take_value(framing, prefix, &left, &cell->bytes, spill))
        return false;
    *rest = left;
    return true;
}
