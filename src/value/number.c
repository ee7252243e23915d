#include "value/number.h"

int64_t number_fraction_digits(const struct number *number)
{
    size_t count = number_digit_count(number);
    int64_t digits = -number->exponent;

    for (; count > 0 && number_digit(number, count - 1) == '0'; count--)
        digits--;
    return count > 0 && digits > 0 ? digits : 0;
}

enum value_status number_fault(struct slice text)
{
    static const char *const specials[] = {"nan", "snan", "inf", "infinity"};

    number_take_sign(&text);
    for (size_t i = 0; i < COUNT_OF(specials); i++) {
        if (value_is_word(text, specials[i]))
            return VALUE_NOT_FINITE;
    }
    return VALUE_NOT_A_NUMBER;
}
