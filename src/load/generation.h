/* Whether the ledger's entries still describe the table. */
#ifndef PARBCP_LOAD_GENERATION_H
#define PARBCP_LOAD_GENERATION_H

#include "load/state.h"

/* Makes sure of the ledger and sets the load's generation, beginning a new one for a table that has been
 * emptied or made again. A table that has lost only some rows is ERROR_USAGE. */
bool generation_establish(struct load *load, struct error *error);

#endif
