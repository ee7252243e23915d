/* The spelling of a number, for every numeric type: [sign] digits [point digits] [E [sign] digits]. */
#ifndef PARBCP_VALUE_NUMBER_H
#define PARBCP_VALUE_NUMBER_H

#include "value/digits.h"

/* The digits of `whole` and then `fraction`, read as one integer, times 10^exponent. The first of them is
 * not 0, so zero has no digits. */
struct number {
    struct slice whole;
    struct slice fraction;
    int64_t exponent;
    bool negative;
};

static inline size_t number_digit_count(const struct number *number)
{
    return number->whole.size + number->fraction.size;
}

static inline uint8_t number_digit(const struct number *number, size_t index)
{
    return index < number->whole.size ? number->whole.data[index]
                                      : number->fraction.data[index - number->whole.size];
}

/* Takes a sign off text that is not empty, and says whether it was a minus. Signs come at random, so this
 * does not branch. */
FAST_PATH bool number_take_sign(struct slice *text)
{
    uint8_t first = text->data[0];

    *text = slice_after(*text, (((unsigned)first - '+') & ~2U) == 0); /* '-' is '+' + 2 */
    return first == '-';
}

/* Reads what follows the E. */
FAST_PATH bool number_scan_exponent(struct slice text, int64_t *exponent)
{
    if (text.size == 0)
        return false;

    bool negative = number_take_sign(&text);
    int64_t value = 0;

    for (size_t i = 0; i < text.size; i++) {
        if (!digits_include(text.data[i]))
            return false;
        /* Past the length of any text, no run of zeros can bring the number back into range. */
        if (value < INT64_MAX / 100)
            value = value * 10 + (text.data[i] - '0');
    }
    *exponent = negative ? -value : value;
    return text.size > 0;
}

/* `text` is trimmed and not empty. */
FAST_PATH bool number_scan(struct slice text, uint8_t decimal_point, struct number *number)
{
    number->negative = number_take_sign(&text);

    struct slice whole = digits_take(&text, '9');
    struct slice fraction = {text.data, 0};

    if (value_take_byte(&text, decimal_point))
        fraction = digits_take(&text, '9');
    if (whole.size + fraction.size == 0)
        return false;
    number->exponent = 0;
    if (text.size > 0 && !(value_take_word(&text, "e") && number_scan_exponent(text, &number->exponent)))
        return false;
    number->exponent -= (int64_t)fraction.size;
    digits_take(&whole, '0');
    if (whole.size == 0)
        digits_take(&fraction, '0');
    number->whole = whole;
    number->fraction = fraction;
    return true;
}

/* How many digits follow the point, without the zeros that end them. */
int64_t number_fraction_digits(const struct number *number);

/* The fault of trimmed text that number_scan refused. */
enum value_status number_fault(struct slice text);

#endif
