#include "value/order.h"

#include <ctype.h>

#include "value/exact.h"

typedef enum order comparer(const struct column *column, struct slice left, struct slice right);

static enum order order_of_numbers(int64_t left, int64_t right)
{
    return (enum order)((left > right) - (left < right));
}

static int64_t signed_in(const uint8_t *data, size_t size)
{
    unsigned unused_bits = 64 - 8 * (unsigned)size;

    return (int64_t)(bytes_load(data, size) << unused_bits) >> unused_bits;
}

/* Little-endian numbers of one size. A datetime2 is one, with its date as the higher part. */
static enum order compare_unsigned(const struct column *column, struct slice left, struct slice right)
{
    size_t size = left.size - (column->type == SQL_DATETIMEOFFSET ? WIRE_OFFSET_SIZE : 0);

    while (size > 1 && left.data[size - 1] == right.data[size - 1])
        size--;
    return order_of_numbers(left.data[size - 1], right.data[size - 1]);
}

static enum order compare_signed(const struct column *column, struct slice left, struct slice right)
{
    (void)column;
    return order_of_numbers(signed_in(left.data, left.size), signed_in(right.data, right.size));
}

/* money, datetime and smalldatetime have their higher half first. */
static enum order compare_halves(const struct column *column, struct slice left, struct slice right)
{
    size_t half = left.size / 2;
    enum order high = column->type == SQL_SMALLDATETIME
                          ? compare_unsigned(column, (struct slice){left.data, half}, right)
                          : order_of_numbers(signed_in(left.data, half), signed_in(right.data, half));

    return high != ORDER_SAME ? high
                              : compare_unsigned(column, slice_after(left, half), slice_after(right, half));
}

static uint128 magnitude_of(struct slice decimal)
{
    uint128 magnitude = 0;

    for (size_t i = decimal.size; i-- > 1;)
        magnitude = magnitude << 8 | decimal.data[i];
    return magnitude;
}

static enum order compare_decimals(const struct column *column, struct slice left, struct slice right)
{
    uint128 first = magnitude_of(left);
    uint128 second = magnitude_of(right);
    bool first_is_negative = left.data[0] == 0 && first > 0;
    bool second_is_negative = right.data[0] == 0 && second > 0;

    (void)column;
    if (first_is_negative != second_is_negative)
        return order_of_numbers(second_is_negative, first_is_negative);
    return order_of_numbers((first > second) - (first < second), 0) * (first_is_negative ? -1 : 1);
}

/* A sign and a magnitude order finite floating-point numbers, and make both zeros the same. */
static int64_t rank_of_float(struct slice bytes)
{
    uint64_t sign = (uint64_t)1 << (8 * bytes.size - 1);
    uint64_t bits = bytes_load(bytes.data, bytes.size);

    return bits & sign ? -(int64_t)(bits & ~sign) : (int64_t)bits;
}

static enum order compare_floats(const struct column *column, struct slice left, struct slice right)
{
    (void)column;
    return order_of_numbers(rank_of_float(left), rank_of_float(right));
}

static enum order compare_guids(const struct column *column, struct slice left, struct slice right)
{
    static const uint8_t by_weight[WIRE_GUID_SIZE] = {10, 11, 12, 13, 14, 15, 8, 9, 6, 7, 4, 5, 0, 1, 2, 3};
    size_t i = 0;

    (void)column;
    while (i + 1 < WIRE_GUID_SIZE && left.data[by_weight[i]] == right.data[by_weight[i]])
        i++;
    return order_of_numbers(left.data[by_weight[i]], right.data[by_weight[i]]);
}

static size_t unit_size_of(const struct column *column)
{
    return column->type == SQL_NCHAR || column->type == SQL_NVARCHAR ? 2 : 1;
}

/* The shorter of two strings is compared as if it were padded. */
static unsigned unit_at(const struct column *column, struct slice string, size_t offset)
{
    if (offset < string.size)
        return (unsigned)bytes_load(string.data + offset, unit_size_of(column));
    return column_is_text(column) ? ' ' : 0;
}

static bool is_digit(unsigned unit)
{
    return unit <= INT8_MAX && isdigit((int)unit);
}

static bool is_ordered_by_code(const struct column *column)
{
    return !column_is_text(column) || (column->collation && strcasestr(column->collation, "_BIN2"));
}

static bool is_blank_from(const struct column *column, struct slice string, size_t offset)
{
    while (offset < string.size && unit_at(column, string, offset) == ' ')
        offset += unit_size_of(column);
    return offset >= string.size;
}

static enum order compare_strings(const struct column *column, struct slice left, struct slice right)
{
    for (size_t at = 0; at < left.size || at < right.size; at += unit_size_of(column)) {
        unsigned first = unit_at(column, left, at);
        unsigned second = unit_at(column, right, at);

        if (first == second)
            continue;

        bool known = is_ordered_by_code(column) || ((is_digit(first) || is_blank_from(column, left, at)) &&
                                                    (is_digit(second) || is_blank_from(column, right, at)));
        return known ? order_of_numbers(first, second) : ORDER_UNKNOWN;
    }
    return ORDER_SAME;
}

static comparer *const comparers[SQL_TYPE_COUNT] = {
    [SQL_TINYINT] = compare_unsigned,
    [SQL_SMALLINT] = compare_signed,
    [SQL_INT] = compare_signed,
    [SQL_BIGINT] = compare_signed,
    [SQL_BIT] = compare_unsigned,
    [SQL_DECIMAL] = compare_decimals,
    [SQL_NUMERIC] = compare_decimals,
    [SQL_SMALLMONEY] = compare_signed,
    [SQL_MONEY] = compare_halves,
    [SQL_REAL] = compare_floats,
    [SQL_FLOAT] = compare_floats,
    [SQL_DATE] = compare_unsigned,
    [SQL_TIME] = compare_unsigned,
    [SQL_DATETIME2] = compare_unsigned,
    [SQL_DATETIMEOFFSET] = compare_unsigned,
    [SQL_SMALLDATETIME] = compare_halves,
    [SQL_DATETIME] = compare_halves,
    [SQL_UNIQUEIDENTIFIER] = compare_guids,
    [SQL_BINARY] = compare_strings,
    [SQL_VARBINARY] = compare_strings,
    [SQL_CHAR] = compare_strings,
    [SQL_VARCHAR] = compare_strings,
    [SQL_NCHAR] = compare_strings,
    [SQL_NVARCHAR] = compare_strings,
};

enum order order_of(const struct column *column, struct cell left, struct cell right)
{
    if (left.null || right.null)
        return order_of_numbers(right.null, left.null);
    return comparers[column->type] ? comparers[column->type](column, left.bytes, right.bytes) : ORDER_UNKNOWN;
}

bool order_is_known_for(const struct column *column, struct cell value)
{
    if (value.null || is_ordered_by_code(column))
        return comparers[column->type] != NULL;
    for (size_t at = 0; at < value.bytes.size; at += unit_size_of(column)) {
        unsigned unit = unit_at(column, value.bytes, at);

        if (unit > INT8_MAX || isalpha((int)unit))
            return false;
    }
    return comparers[column->type] != NULL;
}
