/* What the database holds. The catalog is itself a set of SQLite tables, so definitions commit and roll
 * back with the rows. Object N keeps its rows in the SQLite table tN, and its column M in cM.
 * Whatever is returned lives in the session's arena. */
#ifndef TESTSERVER_ENGINE_CATALOG_H
#define TESTSERVER_ENGINE_CATALOG_H

#include "engine/store.h"

#define MOST_COLUMNS 1024
#define SYSNAME_TYPE_ID 256

struct column {
    int id;
    const char *name;
    struct type type;
    int user_type_id;
    bool is_nullable;
    bool is_identity;
    bool is_computed;
    const char *default_sql;
    int base_id; /* in a view: the table's column that it shows, or 0 */
};

/* A table, a view, or the result of a query. */
struct table {
    store_id id;
    store_id schema_id; /* negative for a temporary table */
    const char *schema;
    const char *name;
    const char *rows_sql; /* what follows FROM */
    bool is_stored;
    store_id base_id;   /* the one table that a view shows, or 0 */
    store_id discarded; /* rows that were counted but not stored */
    struct column *columns;
    size_t column_count;
};

/* Makes the catalog if it is not there, and drops temporary tables that a crash left. */
bool catalog_prepare(struct session *session, const char *password);

/* These return 0 for what does not exist. */
store_id catalog_schema_id(struct session *session, const struct name *name);
store_id catalog_object_id(struct session *session, const struct name *name);

/* NULL if it is neither a table nor a view. */
struct table *catalog_load(struct session *session, store_id id);

/* The same, as error 208. */
struct table *catalog_require(struct session *session, const struct name *name);

/* Returns the new object's id. A NULL name is made up. */
store_id catalog_add_object(struct session *session, store_id schema_id, const char *name, const char *kind,
                            store_id parent_id, const char *definition);
void catalog_add_column(struct session *session, store_id object_id, const struct column *column);
void catalog_drop_object(struct session *session, store_id id);

/* Drops those of one session, or with 0 of all. */
void catalog_drop_temporary(struct session *session, int session_id);

/* The declared type, with its alias and collation applied. */
struct column catalog_resolve(struct session *session, const struct definition *definition);

/* An index's key as column expressions; NULL if it has none. */
struct expression *catalog_index_key(struct session *session, store_id table_id, store_id index_id);

const struct column *table_find_column(const struct table *table, const char *name);

/* The same, as error 207. */
const struct column *table_require_column(struct session *session, const struct table *table,
                                          const char *name);

/* The id, below zero, under which a view in the sys schema can be denied; or 0. */
store_id system_view_id(const struct name *name);

/* A view in the sys schema, or NULL. */
struct table *system_view_find(struct session *session, const struct name *name);

#endif
