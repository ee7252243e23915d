/* The figures of a column that the server can work out by itself, whatever the values and their number. */
#ifndef PARBCP_TARGET_AGGREGATE_H
#define PARBCP_TARGET_AGGREGATE_H

#include "target/readback.h"

/* What the minimum, the maximum and the sum are taken of. */
enum measure {
    MEASURE_NOTHING,
    MEASURE_EXACT,
    MEASURE_FLOATING,
    MEASURE_DAYS,   /* the sum is of days since 1900-01-01 */
    MEASURE_ORDER,  /* there is no sum */
    MEASURE_LENGTH, /* in bytes, less char padding: the order of strings is the collation's secret */
};

enum figure {
    FIGURE_NULLS,
    FIGURE_MINIMUM,
    FIGURE_MAXIMUM,
    FIGURE_LOW_SUM,
    FIGURE_HIGH_SUM,
    FIGURE_COUNT,
};

/* A sum comes in two parts, so that neither can overflow. An exact one is low + high * 10^19, in units of the
 * last digit; a floating one is low + high * 10^100. */
#define AGGREGATE_LOW_DIGITS 19
#define AGGREGATE_FLOATING_FACTOR 1e100

/* Of one query, to stay within the longest select list. */
#define AGGREGATE_MOST_COLUMNS 300

enum measure aggregate_measure(const struct column *column);

/* Whether the server measures all text in bytes of UTF-8, as Babelfish does, and not in the column's
 * encoding. */
bool aggregate_measures_utf8(struct connection *connection, bool *utf8, struct error *error);

/* The type in which the server gives a figure. It borrows the column's name. */
struct column aggregate_type(const struct column *column, enum figure figure);

/* Appends a SELECT of one row: the count of rows, and then every figure of each column, NULL where it has
 * none. */
void aggregate_append_select(struct buffer *sql, const struct readback *readback, const size_t *columns,
                             size_t count);

#endif
