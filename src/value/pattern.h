/* Date and time formats in Db2's elements, such as DD/MM/YYYY HH:MM:SS.UUUUUU. */
#ifndef PARBCP_VALUE_PATTERN_H
#define PARBCP_VALUE_PATTERN_H

#include "value/moment.h"

#define PATTERN_MOST_ELEMENTS 32

enum pattern_kind {
    PATTERN_DATE,
    PATTERN_TIME,
    PATTERN_TIMESTAMP,
};

struct pattern_element {
    uint8_t field;
    uint8_t literal;
    uint8_t least_digits;
    uint8_t most_digits;
};

/* {0} is no pattern, and matches nothing. */
struct pattern {
    struct pattern_element elements[PATTERN_MOST_ELEMENTS];
    unsigned count;
    unsigned fields;   /* a bit for each that it holds */
    bool year_first;   /* before the month and the day */
    bool day_first;    /* before the month */
    bool in_iso_order; /* only numbers from the year to the fraction, each smaller than the one before */
};

/* Returns NULL, or what is wrong with `format`. */
const char *pattern_compile(struct pattern *pattern, enum pattern_kind kind, const char *format);

/* Whether the two would take the same numbers for different days and months. */
bool pattern_contradicts(const struct pattern *left, const struct pattern *right);

/* Whether text in ISO's order is sure to mean the same with this pattern as without. */
bool pattern_agrees_with_iso(const struct pattern *pattern);

/* Takes what matches off the front of `text` and sets those parts of `moment`. Changes neither if it fails.
 */
bool pattern_take_elements(const struct pattern *pattern, struct slice *text, struct moment *moment);

/* The same, for what may be no pattern. */
static inline bool pattern_take(const struct pattern *pattern, struct slice *text, struct moment *moment)
{
    return pattern->count > 0 && pattern_take_elements(pattern, text, moment);
}

/* Single elements, for spellings that no one pattern describes. */
bool pattern_take_number(struct slice *text, size_t least_digits, size_t most_digits, unsigned *number);
bool pattern_take_fraction(struct slice *text, size_t most_digits, uint64_t *picoseconds);

/* Takes AM or PM and moves `hour` to the 24-hour clock. Fails on an hour past 12. */
bool pattern_take_meridiem(struct slice *text, unsigned *hour);

#endif
