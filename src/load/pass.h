/* One run of the feeders and workers over every input that is not settled. */
#ifndef PARBCP_LOAD_PASS_H
#define PARBCP_LOAD_PASS_H

#include "load/state.h"

/* Returns when all its threads have ended. A failure is left in load->failure. */
bool pass_run(struct load *load);

#endif
