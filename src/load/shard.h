/* --shard: a load that several machines share, with nothing but the ledger between them. */
#ifndef PARBCP_LOAD_SHARD_H
#define PARBCP_LOAD_SHARD_H

#include "load/state.h"

/* Leaves this shard's part in the load's list of inputs. Does nothing without --shard. */
bool shard_take(struct load *load, struct error *error);

/* Adds, to the detail that an input is registered with, which shard took it from which set of files. */
void shard_describe(const struct load *load, json_t *detail);

/* For status: says which shards the ledger has not heard of, and whether they saw different files. */
void shard_summarize(struct task *task, const struct ledger_state *state, json_t *report);

#endif
