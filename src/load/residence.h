/* Which inputs' rows lie in which partitions, so that truncating one year voids that year's ledger entries
 * and no others.
 *
 * An input is registered with the lowest and the highest partitioning value of its first rows. That places an
 * export of one year; row counts then tell it from an input that only begins in that year. */
#ifndef PARBCP_LOAD_RESIDENCE_H
#define PARBCP_LOAD_RESIDENCE_H

#include "load/state.h"
#include "target/ledger_write.h"

/* Keeps the span of partitioning values in the input's first rows, if the table has such a column. */
void residence_note(const struct load *load, struct load_input *input, struct window head);

/* Whether --truncate-partitions is given, and the entry is of an input with rows in another partition. */
bool residence_is_elsewhere(const struct load *load, const struct ledger_input *entry);

/* Adds to the amendment the removal of the inputs that lie in the partitions to be truncated. Those that stay
 * may lose rows too; `table_detail` gets their number, for later counts of the table. */
bool residence_evict(struct load *load, struct amendment *amendment, json_t *table_detail,
                     struct error *error);

#endif
