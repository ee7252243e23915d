/* The narrowest type of a column's own kind that would hold the values that it rejects. It is found by
 * trying: the real converter is asked, and each fault that it gives widens the type by a step. */
#ifndef PARBCP_VERIFY_WIDENING_H
#define PARBCP_VERIFY_WIDENING_H

#include "format/options.h"
#include "value/column.h"

struct widening;

/* The arguments outlive the result, which one thread at a time may use. */
struct widening *widening_new(const struct column *column, const struct format_options *options);
void widening_free(struct widening *widening);

void widening_add(struct widening *widening, struct slice text);

/* Appends the type as T-SQL spells it. Returns false if no wider type holds all that was added. */
bool widening_append_type(const struct widening *widening, struct buffer *out);

#endif
