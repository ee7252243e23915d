/* What check and verify have in common, from the command to its exit status. */
#ifndef PARBCP_VERIFY_READING_H
#define PARBCP_VERIFY_READING_H

#include "load/state.h"

/* Reads the command and calls `act`, with progress shown and signals heeded. */
enum parbcp_status reading_run(struct task *task, enum purpose purpose,
                               bool (*act)(struct load *load, struct error *error), struct error *error);

/* Puts the rows that were read, in all and for each input, into the report. */
void reading_report_counts(const struct load *load);

#endif
