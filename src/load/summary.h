/* What a load came to, for people and in the report. */
#ifndef PARBCP_LOAD_SUMMARY_H
#define PARBCP_LOAD_SUMMARY_H

#include "load/state.h"

/* `started` says whether any pass began. */
void summary_write(struct load *load, bool started);

#endif
