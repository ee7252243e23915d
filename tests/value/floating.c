#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "value/floating.h"
#include "value/harness.h"

#define RANGE "!out of range"
#define SMALL "!too close to zero"
#define NOT_FINITE "!NaN or infinity"

Test(floating, the_ends_of_the_range_are_exact)
{
    EXPECT_EXAMPLES(
        PLAIN, {"float", "2.2250738585072014e-308", "0x1p-1022"}, {"float", "2.2250738585072009e-308", SMALL},
        {"float", "1e-400", SMALL}, {"float", "1.7976931348623157e308", "0x1.fffffffffffffp+1023"},
        {"float", "-1.7976931348623159e308", RANGE}, {"real", "3.4028235e38", "0x1.fffffep+127"},
        {"real", "1e39", RANGE}, {"real not null", "1.17549435e-38", "0x1p-126"}, {"real", "1e-40", SMALL},
        {"real", "+5.70000E+001", "0x1.c8p+5"}, {"float", "0e999", "0x0p+0"}, {"float", "-0.0", "-0x0p+0"},
        {"float", "NaN", NOT_FINITE}, {"real", "-Infinity", NOT_FINITE}, {"decimal(9,2)", "sNaN", NOT_FINITE},
        {"float", "0x1p3", "!not a number"});
}

Test(floating, ties_go_to_even_and_real_is_rounded_once)
{
    EXPECT_EXAMPLES(PLAIN, {"float", "9007199254740993", "0x1p+53"},
                    {"float", "9007199254740995", "0x1.0000000000002p+53"}, {"real", "16777217", "0x1p+24"},
                    {"real", "16777217.000000001", "0x1.000002p+24"});
}

Test(floating, a_digit_after_a_thousand_zeros_breaks_a_tie)
{
    struct subject subject;
    char text[1100];

    subject_open(&subject, "float", PLAIN);
    snprintf(text, sizeof text, "9007199254740993.%01000d", 0);
    subject_expect(&subject, text, "0x1p+53");
    snprintf(text, sizeof text, "9007199254740993.%01000d00", 1);
    subject_expect(&subject, text, "0x1.0000000000001p+53");
    subject_close(&subject);
}

Test(floating, doubles_follow_the_same_rules)
{
    static const struct {
        double value;
        const char *expected;
    } cases[] = {{0.1, "0x1.99999ap-4"}, {-0.0, "-0x0p+0"}, {1e39, RANGE}, {1e-60, SMALL}, {NAN, NOT_FINITE}};
    struct subject subject;
    uint8_t out[2 * SLICE_PADDING];

    subject_open(&subject, "real", PLAIN);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cr_expect_str_eq(subject_show(&subject, out, floating_write(&subject.converter, cases[i].value, out)),
                         cases[i].expected);
    subject_close(&subject);
}

/* A third are anywhere in the range and a little beyond; the rest are nearly halfway between two floats. */
static void spell_float(struct random *random, bool is_real, struct buffer *text)
{
    int most = is_real ? FLT_MAX_EXP : DBL_MAX_EXP;
    int precision = is_real ? FLT_MANT_DIG : DBL_MANT_DIG;
    int exponent = random_below(random, 2) ? (int)random_below(random, 2 * (uint64_t)most + 20) - most - 10
                                           : (int)random_below(random, 60) - 20;
    uint64_t mantissa = random_next(random) | UINT64_C(1) << 63;

    if (random_below(random, 3))
        mantissa = (mantissa >> (63 - precision) | 1) << (63 - precision);

    long double value = ldexpl((long double)mantissa, exponent - 64) * (random_below(random, 2) ? 1 : -1);

    buffer_printf(text, random_below(random, 2) ? "%.*Lg" : "%+.*LE", 1 + (int)random_below(random, 22),
                  value);
}

Test(floating, random_numbers_match_strtod)
{
    struct random random = random_seeded(2);
    struct buffer text = {0};

    for (int is_real = 0; is_real <= 1; is_real++) {
        struct subject subject;

        subject_open(&subject, is_real ? "real" : "float", PLAIN);
        for (int i = 0; i < 60000; i++) {
            char shown[32];

            text.size = 0;
            spell_float(&random, is_real, &text);

            double value = is_real ? strtof(buffer_text(&text), NULL) : strtod(buffer_text(&text), NULL);
            const char *expected = fabs(value) < (is_real ? FLT_MIN : DBL_MIN) ? SMALL : shown;

            snprintf(shown, sizeof shown, "%a", value);
            subject_expect(&subject, buffer_text(&text), isinf(value) ? RANGE : expected);
        }
        subject_close(&subject);
    }
    buffer_free(&text);
}
