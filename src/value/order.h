/* The server's order of values, as far as it can be known from their wire bytes. */
#ifndef PARBCP_VALUE_ORDER_H
#define PARBCP_VALUE_ORDER_H

#include "value/wire.h"

enum order {
    ORDER_BEFORE = -1,
    ORDER_SAME,
    ORDER_AFTER,
    ORDER_UNKNOWN, /* only the server's collation could tell */
};

struct sort_key {
    size_t column;
    bool descending;
};

/* Where `left` stands in relation to `right`. NULL comes first. Text is ordered under a BIN2 collation, and
 * under any other where the first difference is between digits. */
enum order order_of(const struct column *column, struct cell left, struct cell right);

/* Whether order_of could place every value against this one, given that values of text are written alike. */
bool order_is_known_for(const struct column *column, struct cell value);

#endif
