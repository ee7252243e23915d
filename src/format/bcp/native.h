/* Values in bcp's native form. It is their form in TDS, except that a decimal carries its precision and
 * scale, and that a time always has seven fraction digits. */
#ifndef PARBCP_FORMAT_BCP_NATIVE_H
#define PARBCP_FORMAT_BCP_NATIVE_H

#include "value/column.h"

/* 0 for the types whose values differ in size. */
size_t native_size(enum sql_type type);

/* Of the length that bcp puts before each of the column's values. */
unsigned native_prefix_size(const struct column *column);

/* The column whose wire values are the native ones of `type`, for values that come from `source`. */
struct column native_column(enum sql_type type, const struct column *source);

/* Appends a wire value of such a column. */
void native_append(const struct column *column, struct slice value, struct buffer *out);

/* Appends, as value_print does, a native value that has the size of its type. */
bool native_print(enum sql_type type, struct slice value, struct buffer *out);

#endif
