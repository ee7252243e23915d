/* Wire bytes to text: the inverse of value/convert.h. What is printed converts back to the same value.
 *
 * The spellings are yyyy-mm-dd hh:mm:ss.fff +hh:mm, every digit of a decimal's scale, and capital hex without
 * 0x for binary and CLR types. A sql_variant is printed as the value that it holds. */
#ifndef PARBCP_VALUE_PRINT_H
#define PARBCP_VALUE_PRINT_H

#include "value/wire.h"

/* Appends, in UTF-8, the bytes of a cell that is not NULL. Returns false, having appended nothing, if they
 * are no value of the column's type, such as half a surrogate pair or a byte that the code page lacks.
 * `value` needs no padding. Any thread may call. */
bool value_print(const struct column *column, struct slice value, struct buffer *out);

#endif
