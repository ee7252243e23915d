/* Records that an unprotected line break has split into several lines.
 *
 * A short line is rejected in any case. The danger is its neighbour, which may have all its fields and yet be
 * only part of a record. */
#ifndef PARBCP_FORMAT_DELIMITED_FRAGMENTS_H
#define PARBCP_FORMAT_DELIMITED_FRAGMENTS_H

#include "format/delimited/splitter.h"

/* `bytes` are whole records and begin with `record`. Whether the next line's fields leave room for doubt. */
bool fragments_may_follow(const struct dialect *dialect, struct slice bytes, const struct record *record);

/* If `record` and the lines after it would fit the table when joined, stretches its bytes and lines over them
 * and returns true. Overwrites the splitter's pieces. */
bool fragments_gather(struct splitter *splitter, struct assembler *assembler, struct slice bytes,
                      struct record *record);

#endif
