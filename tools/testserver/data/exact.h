/* Exact numbers: integers, money and decimals, as a count of units of their last digit. */
#ifndef TESTSERVER_DATA_EXACT_H
#define TESTSERVER_DATA_EXACT_H

#include "data/type.h"
#include "data/value.h"

typedef __int128 exact_units;

struct exact {
    exact_units units;
    int scale;
};

/* Ten to the power of 0 to 38. */
exact_units exact_power(int exponent);

struct exact exact_from_value(struct type type, struct value value);

/* Rounds to the type's scale. False if it does not fit. A decimal's bytes replace those in `scratch`. */
bool exact_to_value(struct exact number, struct type type, struct buffer *scratch, struct value *value);

/* Rounds half away from zero, or with `truncates` toward it. False on overflow. */
bool exact_rescale(struct exact *number, int scale, bool truncates);

/* `operation` is one of + - * / % & | ^. The divisor is not zero. False on overflow. */
bool exact_calculate(char operation, struct exact left, struct exact right, int scale, struct exact *result);

/* Digits with an optional sign and point. Fraction digits beyond the 38th digit are dropped. */
bool exact_parse(struct slice text, struct exact *number);
void exact_format(struct exact number, struct buffer *out);

#endif
