/* The error file as scripts that were written for bcp expect it. */
#ifndef PARBCP_LOAD_BCP_ERRORS_H
#define PARBCP_LOAD_BCP_ERRORS_H

#include "base/json.h"
#include "format/format.h"

/* Leaves an empty file at `path`, so that its size tells whether this run rejected a row. What an earlier run
 * left there moves to the name returned in `moved`, which is NULL otherwise and is the caller's to free. */
bool bcp_errors_start(const char *path, char **moved, struct error *error);

/* Appends, for each of `rejects` (load/reject.h), a line with the reason and then its fields with tabs
 * between them. Returns the same list with the sizes of what was appended. */
json_t *bcp_errors_spell(const struct format *format, const json_t *rejects, struct slice records,
                         struct buffer *out);

#endif
