/* The row count that an export says it has: --expect-rows and --messages. */
#ifndef PARBCP_LOAD_EXPECT_H
#define PARBCP_LOAD_EXPECT_H

#include "load/state.h"

/* Gives the count, or SETTINGS_UNSET. An export that did not end, or that cut values short, is refused. */
bool expect_read(const struct task *task, uint64_t *expected, struct error *error);

/* Counts the records of surveyed files, so that one that was cut off is refused before its first row. With a
 * pipe among the inputs there is nothing to do yet. */
bool expect_check_files(struct load *load, uint64_t expected, struct error *error);

bool expect_check_outcome(const struct load *load, uint64_t expected, struct error *error);

#endif
