/* One machine's part of the inputs of a load that several machines share. */
#ifndef PARBCP_SOURCE_SHARE_H
#define PARBCP_SOURCE_SHARE_H

#include "base/digest.h"
#include "source/input.h"

/* Keeps share `index` of `count`, in the order that they had; there may be none. Shares are whole inputs,
 * balanced by size. They depend only on the inputs' sizes and names, of which `listing` is a digest, so
 * machines that see the same files agree without talking. A pipe is ERROR_USAGE. */
bool share_keep(struct inputs *inputs, unsigned index, unsigned count, struct digest *listing,
                struct error *error);

#endif
