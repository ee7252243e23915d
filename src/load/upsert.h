/* --upsert and --delete-when: inputs as changes, applied strictly in their order.
 *
 * One feeder and one worker keep that order within a pass. Across passes and runs it holds because whatever
 * follows a gap in the ledger is applied again, which leaves each key with its last row. */
#ifndef PARBCP_LOAD_UPSERT_H
#define PARBCP_LOAD_UPSERT_H

#include "load/state.h"

/* Finds, as ERROR_USAGE, what stands against it in the command or the table. Comes before the inputs are
 * surveyed, since a change feed is read against other columns than the table's own. */
bool upsert_prepare(struct load *load, struct error *error);

/* The input must hold the keys, and the column that marks a delete. */
bool upsert_check_input(const struct load *load, const struct load_input *input, struct error *error);

/* For the feeder, before it hands over a pass's first records: drops from the ledger, and from the inputs,
 * every range after `offset` of this input. */
bool upsert_rewind(struct load *load, struct load_input *input, uint64_t offset, struct error *error);

/* Whether the ledger has lost a range that this pass counts on, so that nothing more may be applied in it. */
bool upsert_has_gap(struct load *load, const struct ledger_state *state);

#endif
