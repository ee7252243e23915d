/* The rows that converted but that the server refused, for a key or a constraint, as the ledger lists them.
 */
#ifndef PARBCP_VERIFY_REFUSALS_H
#define PARBCP_VERIFY_REFUSALS_H

#include "load/state.h"

struct refusals;

/* Reads the ledger. With none in the database, or with --no-ledger, no row counts as refused. */
struct refusals *refusals_open(struct load *load, struct error *error);
void refusals_close(struct refusals *refusals);

/* A surveyed input's refused rows, in order, as in load/reject.h. The list may be NULL, and lasts until
 * refusals_close. Any thread may call. */
bool refusals_of(struct refusals *refusals, const struct load_input *input, const json_t **list,
                 struct error *error);

/* The index of the first in the list that starts at `offset` or later. */
size_t refusals_first_from(const json_t *list, uint64_t offset);

#endif
