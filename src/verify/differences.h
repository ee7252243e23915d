/* Pairs the collected rows of both sides by key, and lists those that have no equal on the other side. */
#ifndef PARBCP_VERIFY_DIFFERENCES_H
#define PARBCP_VERIFY_DIFFERENCES_H

#include "verify/collection.h"

/* Puts the first of them, in the inputs' order, into the summary and the report's "differences", and blames
 * their columns. Returns how many there are in the collection. */
size_t differences_list(struct collection *collection);

#endif
