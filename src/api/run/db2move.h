/* The folder that `db2move DATABASE export` fills, as a job. Each line of its list names a table, its IXF
 * file and its message file: !"SCHEMA  "."TABLE"!tab1.ixf!tab1.msg! */
#ifndef PARBCP_API_RUN_DB2MOVE_H
#define PARBCP_API_RUN_DB2MOVE_H

#include "api/run/manifest.h"

/* Whether `path` is a folder or a .lst file, and so no job file. */
bool db2move_is_named(const char *path);

bool db2move_read(struct manifest *manifest, const char *path, struct error *error);

#endif
