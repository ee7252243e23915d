/* A scratch copy of a table: its columns, indexes, partitions, compression and rules for locks, but no rows,
 * constraints or triggers. It lies beside the table, under a name that follows from the table's. */
#ifndef PARBCP_TARGET_SCRATCH_H
#define PARBCP_TARGET_SCRATCH_H

#include "target/table.h"

/* Its name for T-SQL, for the caller to free; NULL on failure. */
char *scratch_name(const struct table *table, struct error *error);

/* Keeps other processes off the copy while the connection lasts. Fails if one is using it. */
bool scratch_claim(struct connection *connection, const char *name, struct error *error);

/* Replaces any copy that a killed process left. */
bool scratch_create(struct connection *connection, const struct table *table, const char *name,
                    struct error *error);
bool scratch_empty(struct connection *connection, const char *name, struct error *error);
bool scratch_drop(struct connection *connection, const char *name, struct error *error);

#endif
