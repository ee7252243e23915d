/* What a load came to, for people and in the report. */
#ifndef PARBCP_LOAD_SUMMARY_H
#define PARBCP_LOAD_SUMMARY_H

#include "load/state.h"

/* `started` says whether any pass began. */
void summary_write(struct load *load, bool started);

/* The part of it that check shares: where the error files are, and which values were rounded or damaged. */
void summary_write_findings(const struct load *load);

#endif
