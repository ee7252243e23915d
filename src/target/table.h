/* The target table, as the catalog describes it. */
#ifndef PARBCP_TARGET_TABLE_H
#define PARBCP_TARGET_TABLE_H

#include "target/name.h"
#include "transport/connection.h"

struct table {
    char *database;
    char *label;  /* schema.name in the catalog's spelling, for people */
    char *quoted; /* the same for T-SQL */
    char *login;  /* who we are to the server */
    int64_t object_id;
    struct columns columns; /* without hidden ones */
    bool is_view;
    bool has_constraints; /* enabled CHECK or foreign key constraints */
    bool has_triggers;
    bool has_instead_of_trigger;
    bool has_indexes;
    bool may_select;
    bool may_insert;
    bool may_alter;
};

/* Replaces the contents of `table`. A table that is not there, or not visible, is ERROR_USAGE. */
bool table_describe(struct connection *connection, const struct table_name *name, struct table *table,
                    struct error *error);
void table_free(struct table *table);

/* Counts rows, but stops at `enough`. A result below `enough` is exact. */
bool table_count_rows(struct connection *connection, const struct table *table, uint64_t enough,
                      uint64_t *count, struct error *error);

#endif
