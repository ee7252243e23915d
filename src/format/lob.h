/* One column's values in side files, read in parts. Belongs to one thread. */
#ifndef PARBCP_FORMAT_LOB_H
#define PARBCP_FORMAT_LOB_H

#include "format/format.h"
#include "format/settings.h"
#include "format/specifier.h"
#include "value/stream.h"

struct lob;

/* Both arguments outlive it, and the settings name a LOB folder. */
struct lob *lob_new(const struct settings *settings, const struct converter *converter);

/* The same for values in `encoding`, which outlives it too, rather than in the input's. */
struct lob *lob_new_in(const struct settings *settings, const struct encoding *encoding,
                       const struct converter *converter);
void lob_free(struct lob *lob);

/* Reads the value through once. Returns NULL and sets `status` if it can be sent. Otherwise returns the
 * cause, and appends to `reason`. No file outside the folder is opened, and no link followed. */
const char *lob_check(struct lob *lob, struct specifier *specifier, enum value_status *status,
                      struct buffer *reason);

/* Appends the value last checked to the sink's rows, flushing them between its parts. */
bool lob_send(struct lob *lob, struct row_sink *sink, struct error *error);

#endif
