#include "data/exact.h"

#include <ctype.h>
#include <sys/param.h>

#define STORED_SIZE 16
#define SIGN_BIT 0x80

exact_units exact_power(int exponent)
{
    exact_units power = 1;

    while (exponent-- > 0)
        power *= 10;
    return power;
}

static exact_units magnitude(exact_units units)
{
    return units < 0 ? -units : units;
}

struct exact exact_from_value(struct type type, struct value value)
{
    unsigned __int128 bits = 0;

    if (value.kind != VALUE_BYTES)
        return (struct exact){value.integer, type.scale};
    for (size_t i = 0; i < value.bytes.size; i++)
        bits = bits << 8 | (value.bytes.data[i] ^ (i == 0 ? SIGN_BIT : 0U));
    return (struct exact){(exact_units)bits, type.scale};
}

static bool fits(exact_units units, struct type type)
{
    if (type_family(type) == FAMILY_DECIMAL)
        return units < exact_power(type.precision) && units > -exact_power(type.precision);
    if (type.length == 1)
        return units >= 0 && units <= UINT8_MAX;

    exact_units limit = (exact_units)1 << (type.length * 8 - 1);
    return units >= -limit && units < limit;
}

bool exact_to_value(struct exact number, struct type type, struct buffer *scratch, struct value *value)
{
    if (!exact_rescale(&number, type.scale, false) || !fits(number.units, type))
        return false;
    if (type_family(type) != FAMILY_DECIMAL) {
        *value = value_integer((int64_t)number.units);
        return true;
    }
    scratch->size = 0;
    uint8_t *bytes = buffer_reserve(scratch, STORED_SIZE);
    for (int i = STORED_SIZE - 1; i >= 0; i--, number.units >>= 8)
        bytes[i] = (uint8_t)number.units;
    bytes[0] ^= SIGN_BIT;
    *value = value_bytes((struct slice){bytes, STORED_SIZE});
    return true;
}

bool exact_rescale(struct exact *number, int scale, bool truncates)
{
    int dropped = 0;

    for (; number->scale < scale; number->scale++)
        if (__builtin_mul_overflow(number->units, 10, &number->units))
            return false;
    for (; number->scale > scale; number->scale--) {
        dropped = (int)(number->units % 10);
        number->units /= 10;
    }
    if (!truncates)
        number->units += dropped / 5;
    return true;
}

/* Long division, because the dividend at the result's scale may not fit in 128 bits. */
static bool divide(struct exact left, struct exact right, int scale, struct exact *result)
{
    exact_units rest = left.units % right.units;

    *result = (struct exact){left.units / right.units, left.scale - right.scale};
    for (; result->scale < scale; result->scale++) {
        if (__builtin_mul_overflow(rest, 10, &rest) ||
            __builtin_mul_overflow(result->units, 10, &result->units) ||
            __builtin_add_overflow(result->units, rest / right.units, &result->units))
            return false;
        rest %= right.units;
    }
    return true;
}

bool exact_calculate(char operation, struct exact left, struct exact right, int scale, struct exact *result)
{
    if (operation == '/')
        return divide(left, right, scale, result);
    if (operation == '*') {
        result->scale = left.scale + right.scale;
        return !__builtin_mul_overflow(left.units, right.units, &result->units);
    }
    result->scale = MAX(left.scale, right.scale);
    if (!exact_rescale(&left, result->scale, false) || !exact_rescale(&right, result->scale, false))
        return false;
    switch (operation) {
    case '+':
        return !__builtin_add_overflow(left.units, right.units, &result->units);
    case '-':
        return !__builtin_sub_overflow(left.units, right.units, &result->units);
    case '%':
        result->units = left.units % right.units;
        return true;
    case '&':
        result->units = left.units & right.units;
        return true;
    case '|':
        result->units = left.units | right.units;
        return true;
    default:
        result->units = left.units ^ right.units;
        return true;
    }
}

bool exact_parse(struct slice text, struct exact *number)
{
    exact_units full = exact_power(MOST_DIGITS - 1);
    bool negative = slice_starts_with(text, slice_of("-"));
    bool in_fraction = false;
    bool has_digits = false;

    *number = (struct exact){0};
    for (size_t i = negative || slice_starts_with(text, slice_of("+")); i < text.size; i++) {
        if (text.data[i] == '.' && !in_fraction) {
            in_fraction = true;
            continue;
        }
        if (!isdigit(text.data[i]) || (number->units >= full && !in_fraction))
            return false;
        has_digits = true;
        if (number->units < full && number->scale < MOST_DIGITS) {
            number->units = number->units * 10 + (text.data[i] - '0');
            number->scale += in_fraction;
        }
    }
    if (negative)
        number->units = -number->units;
    return has_digits;
}

void exact_format(struct exact number, struct buffer *out)
{
    char digits[MOST_DIGITS + 2];
    int count = 0;

    for (exact_units rest = magnitude(number.units); rest > 0 || count <= number.scale; rest /= 10)
        digits[count++] = (char)('0' + rest % 10);
    if (number.units < 0)
        buffer_append_byte(out, '-');
    while (count > 0) {
        if (count == number.scale)
            buffer_append_byte(out, '.');
        buffer_append_byte(out, (uint8_t)digits[--count]);
    }
}
