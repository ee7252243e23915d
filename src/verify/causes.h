/* Rejected rows, grouped by column and cause, in memory that does not grow with their number. */
#ifndef PARBCP_VERIFY_CAUSES_H
#define PARBCP_VERIFY_CAUSES_H

#include "load/state.h"

/* The cause of a row that converts, but that the server refused when it was loaded. */
extern const char causes_refused[];

struct causes;

struct causes *causes_new(struct load *load);
void causes_free(struct causes *causes);

/* Any thread may add. */
void causes_add(struct causes *causes, const struct load_input *input, const struct reject *reject);

uint64_t causes_count_refused(const struct causes *causes);

/* Puts each group into the summary and into the report's "rejects", the largest first: its count, its
 * earliest lines, and the type that would hold its values. */
void causes_summarize(struct causes *causes);

#endif
