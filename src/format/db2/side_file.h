/* The ways in which a field points into a side file. */
#ifndef PARBCP_FORMAT_DB2_SIDE_FILE_H
#define PARBCP_FORMAT_DB2_SIDE_FILE_H

#include "format/db2/field.h"
#include "format/decoder.h"
#include "format/specifier.h"

/* For a field that is not DB2_INLINE. `decoder` is of its encoding. Returns false if the bytes point nowhere.
 */
bool db2_side_file_read(struct specifier *specifier, const struct db2_field *field, struct decoder *decoder,
                        struct slice bytes);

#endif
