/* A file that gets its name only once it is whole. Until then it grows beside that name, hidden, and what has
 * the name stays as it is. A pipe or a device is written as it comes. */
#ifndef PARBCP_EXPORT_OUTPUT_H
#define PARBCP_EXPORT_OUTPUT_H

#include "base/cancel.h"
#include "base/slice.h"

struct output;

/* "-" is the standard output. A name that ends in .zst is compressed. `name` outlives the output. */
struct output *output_open(const char *name, const struct cancel *cancel, struct error *error);
bool output_write(struct output *output, struct slice bytes, struct error *error);

/* Makes the file durable and gives it its name. */
bool output_finish(struct output *output, struct error *error);

/* Removes what was not finished. */
void output_close(struct output *output);

#endif
