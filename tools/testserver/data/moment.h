/* Dates and times. */
#ifndef TESTSERVER_DATA_MOMENT_H
#define TESTSERVER_DATA_MOMENT_H

#include <time.h>

#include "data/type.h"
#include "data/value.h"

#define TICKS_PER_SECOND INT64_C(10000000)
#define TICKS_PER_MINUTE (60 * TICKS_PER_SECOND)
#define TICKS_PER_DAY (1440 * TICKS_PER_MINUTE)
#define DATETIME_STEPS_PER_SECOND 300
#define LARGEST_OFFSET 840

/* Days since 0001-01-01. */
#define DAY_1753 639905
#define DAY_1900 693595
#define DAY_1970 719162
#define DAY_10000 3652059

struct moment {
    int64_t ticks; /* local time, since 0001-01-01 */
    int offset;    /* minutes east of UTC */
};

struct moment moment_now(void);
struct moment moment_from_value(struct type type, struct value value);

/* Rounds as the type does. False if out of its range. Bytes, if any, replace those in `scratch`. */
bool moment_to_value(struct moment moment, struct type type, struct buffer *scratch, struct value *value);

/* Between ticks since midnight and datetime's steps of 1/300 s, rounding to the nearest. */
int64_t moment_steps_from_ticks(int64_t ticks);
int64_t moment_ticks_from_steps(int64_t steps);

struct tm moment_calendar(struct moment moment);

/* The ISO spellings. */
bool moment_parse(const char *text, struct moment *moment);

/* `style` is CONVERT's. */
void moment_format(struct moment moment, struct type type, int style, struct buffer *out);

#endif
