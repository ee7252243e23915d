/* The ways of comparing. Each adds its findings to the summary, the report and the comparison; a difference
 * is not a failure. */
#ifndef PARBCP_VERIFY_METHODS_H
#define PARBCP_VERIFY_METHODS_H

#include "verify/comparison.h"

/* Every value of every row, by hash. With a key, a second reading then lists rows that differ. */
bool compare_fully(struct comparison *comparison, struct error *error);

/* Figures that the server works out, so that no row moves. */
bool compare_quickly(struct comparison *comparison, struct error *error);

/* Random rows of the inputs, fetched by key. */
bool compare_sample(struct comparison *comparison, struct error *error);

#endif
