/* Decimal text to the nearest binary float. One multiplication by a 64-bit power of ten settles all but the
 * few values that lie almost halfway between two floats, and strtod decides those. */
#include "value/floating.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "value/exact.h"
#include "value/number.h"

#define LEAST_POWER (DBL_MIN_10_EXP - DIGITS_IN_64_BITS)
#define MOST_POWER DBL_MAX_10_EXP

/* No point halfway between two doubles has more significant digits than 768. */
#define DECIDING_DIGITS 800

/* The power and the product are both cut short, which leaves the product less than this much too low. */
#define PRODUCT_ERROR 3

/* A power of ten is just above or at mantissa * 2^exponent, with the mantissa's top bit set. */
static struct {
    uint64_t mantissa;
    int exponent;
} powers[MOST_POWER - LEAST_POWER + 1];

static void fill_powers(int step, int last)
{
    /* The 124 bits in use leave room to multiply by ten, and keep the error far below the 64 that are stored.
     */
    const uint128 top_bit = (uint128)1 << 123;
    uint128 mantissa = top_bit;
    int exponent = -63;

    for (int power = 0; power != last + step; power += step) {
        powers[power - LEAST_POWER].mantissa = (uint64_t)(mantissa >> 60);
        powers[power - LEAST_POWER].exponent = exponent;
        mantissa = step > 0 ? mantissa * 10 : mantissa / 10;
        for (; mantissa >= 2 * top_bit; mantissa >>= 1)
            exponent++;
        for (; mantissa < top_bit; mantissa <<= 1)
            exponent--;
    }
}

static void compute_powers(void)
{
    fill_powers(1, MOST_POWER);
    fill_powers(-1, LEAST_POWER);
}

/* The bits of the normal float of `size` bytes nearest to digits * 10^power, or false if in doubt. */
FAST_PATH bool round_quickly(uint64_t digits, int64_t power, size_t size, uint64_t *bits)
{
    const int precision = size == sizeof(float) ? FLT_MANT_DIG : DBL_MANT_DIG;
    const int bias = (size == sizeof(float) ? FLT_MAX_EXP : DBL_MAX_EXP) - 1;

    if (power < LEAST_POWER || power > MOST_POWER)
        return false;

    int zeros = __builtin_clzll(digits);
    uint64_t product = (uint64_t)((uint128)(digits << zeros) * powers[power - LEAST_POWER].mantissa >> 64);
    int top_bit = 62 + (int)(product >> 63);
    int surplus = top_bit + 1 - precision;
    uint64_t half = UINT64_C(1) << (surplus - 1);
    int exponent = powers[power - LEAST_POWER].exponent - zeros + 64 + top_bit + bias;

    if (half - (product & (2 * half - 1)) < PRODUCT_ERROR || exponent < 1 || exponent >= 2 * bias)
        return false;
    /* The mantissa's leading bit adds the last 1 to the exponent, and so does a carry out of it. */
    *bits = ((uint64_t)(exponent - 1) << (precision - 1)) + (((product >> (surplus - 1)) + 1) >> 1);
    return true;
}

struct encoded floating_write(const struct converter *converter, double value, uint8_t *out)
{
    bool is_real = converter->layout.size == sizeof(float);
    float narrow = (float)value;
    int kind = is_real ? fpclassify(narrow) : fpclassify(value);
    const uint8_t *bytes = is_real ? (const uint8_t *)&narrow : (const uint8_t *)&value;

    if (!isfinite(value))
        return value_fault(VALUE_NOT_FINITE);
    if (kind == FP_INFINITE)
        return value_fault(VALUE_OUT_OF_RANGE);
    if (kind != FP_NORMAL && value != 0)
        return value_fault(VALUE_TOO_SMALL);
    return value_write_word(converter, bytes_load(bytes, is_real ? sizeof narrow : sizeof value), out);
}

/* For a number that is not zero. It is spelled anew without a point, so the locale has no say. */
static struct encoded write_nearest(const struct converter *converter, struct number number, uint8_t *out)
{
    char text[DECIDING_DIGITS + sizeof "1e-9223372036854775808"];
    size_t count = number_digit_count(&number);
    size_t size = 0;

    /* Past the deciding digits, all that matters is whether any is not zero. */
    for (size_t i = 0; i < count && size <= DECIDING_DIGITS; i++) {
        if (i < DECIDING_DIGITS || number_digit(&number, i) != '0')
            text[size++] = (char)number_digit(&number, i);
    }
    snprintf(text + size, sizeof text - size, "e%" PRId64, number.exponent + (int64_t)(count - size));

    double value = converter->layout.size == sizeof(float) ? strtof(text, NULL) : strtod(text, NULL);

    if (isinf(value))
        return value_fault(VALUE_OUT_OF_RANGE);
    if (value == 0)
        return value_fault(VALUE_TOO_SMALL);
    return floating_write(converter, number.negative ? -value : value, out);
}

/* Writes `number`, which has at most DIGITS_IN_64_BITS digits, unless it is in doubt. Zeros may lead. */
FAST_PATH bool write_quickly(const struct converter *converter, size_t size, const struct number *number,
                             uint8_t *out, struct encoded *written)
{
    uint64_t digits =
        digits_value(number->whole.data, number->whole.size) * digits_powers[number->fraction.size] +
        digits_value(number->fraction.data, number->fraction.size);
    uint64_t bits = 0;

    if (digits != 0 && !round_quickly(digits, number->exponent, size, &bits))
        return false;
    *written = value_write_word(converter, bits | (uint64_t)number->negative << (8 * size - 1), out);
    return true;
}

GENERAL_PATH struct encoded encode_any(const struct converter *converter, struct slice text, uint8_t *out)
{
    struct number number;
    struct encoded written;

    text = value_trim(text);
    if (text.size == 0)
        return converter_encode_null(converter, out);
    if (!number_scan(text, converter->decimal_point, &number))
        return value_fault(number_fault(text));
    if (number_digit_count(&number) <= DIGITS_IN_64_BITS &&
        write_quickly(converter, converter->layout.size, &number, out, &written))
        return written;
    return write_nearest(converter, number, out);
}

/* Like number_scan, for few digits and no blanks. It leaves the leading zeros. */
FAST_PATH bool scan_short(struct slice text, uint8_t decimal_point, struct number *number)
{
    if (text.size - 1 >= 2 * VECTOR_SIZE)
        return false;
    number->negative = number_take_sign(&text);

    struct number_shape shape = number_measure(text, 2, decimal_point);

    number->whole = (struct slice){text.data, shape.whole};
    number->fraction = (struct slice){text.data + shape.whole + 1, shape.fraction};
    return number_digit_count(number) - 1 < DIGITS_IN_64_BITS &&
           number_scan_exponent(slice_after(text, shape.size), number);
}

FAST_PATH struct encoded encode(const struct converter *converter, size_t size, struct slice text,
                                uint8_t *out)
{
    struct number number;
    struct encoded written;

    if (UNLIKELY(!scan_short(text, converter->decimal_point, &number) ||
                 !write_quickly(converter, size, &number, out, &written)))
        return encode_any(converter, text, out);
    return written;
}

static struct encoded encode_real(const struct converter *converter, struct slice text, uint8_t *out)
{
    return encode(converter, sizeof(float), text, out);
}

static struct encoded encode_float(const struct converter *converter, struct slice text, uint8_t *out)
{
    return encode(converter, sizeof(double), text, out);
}

void floating_prepare(struct converter *converter)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, compute_powers);
    converter->encode = converter->column->type == SQL_REAL ? encode_real : encode_float;
}
