/* A CREATE TABLE statement for SQL Server that holds what an IXF file or a card describes. */
#ifndef PARBCP_FORMAT_DB2_DEFINITION_H
#define PARBCP_FORMAT_DB2_DEFINITION_H

#include "base/buffer.h"
#include "base/error.h"

/* `head` is the padded start of an IXF file, or the whole of a card. `table` is a quoted name, or NULL for
 * the name that the file gives. A card for several tables gives a statement for each. */
bool db2_define_tables(struct slice head, const char *table, struct buffer *out, struct error *error);

#endif
