/* One value of a column, given as text. */
#ifndef PARBCP_VALUE_LITERAL_H
#define PARBCP_VALUE_LITERAL_H

#include "value/convert.h"

struct literal {
    struct cell cell;
    struct buffer bytes; /* that the cell points into */
};

/* NULL `text` gives NULL. A text that is no value of the column is ERROR_USAGE. The literal needs
 * literal_free even then. */
bool literal_read(struct literal *literal, const struct column *column, const char *text,
                  struct error *error);
void literal_free(struct literal *literal);

#endif
