/* The statements that read, change and define tables. Each leaves its error in the session, and its
 * number of rows in the session's row_count. Those that write run inside a change (transaction.h). */
#ifndef TESTSERVER_ENGINE_STATEMENTS_H
#define TESTSERVER_ENGINE_STATEMENTS_H

#include "engine/catalog.h"

void rows_select(struct session *session, const struct statement *statement);
void rows_insert(struct session *session, const struct statement *statement);
void rows_update(struct session *session, const struct statement *statement);
void rows_delete(struct session *session, const struct statement *statement);
void rows_truncate(struct session *session, const struct statement *statement);

void table_create(struct session *session, const struct statement *statement);
void table_extend(struct session *session, const struct statement *statement);
void table_switch_checks(struct session *session, const struct statement *statement);
void table_set_escalation(struct session *session, const struct statement *statement);
void table_switch_index(struct session *session, const struct statement *statement);
void table_drop_constraint(struct session *session, const struct statement *statement);

/* For SELECT INTO. NULL after an error. */
const struct table *table_create_like(struct session *session, const struct name *name,
                                      const struct table *model);

/* A stored table that the user may alter, or NULL with an error. */
struct table *table_open_to_alter(struct session *session, const struct name *name);

/* Fails with `number` if another table's foreign key points at this one. */
void table_require_unreferenced(struct session *session, store_id id, const char *name, int number);

/* Adds the object to the catalog, if the user has `permission` and may alter its schema. */
store_id object_create(struct session *session, const struct name *name, const char *permission,
                       const char *kind, const char *definition);
void object_create_schema(struct session *session, const struct statement *statement);
void object_create_view(struct session *session, const struct statement *statement);
void object_create_type(struct session *session, const struct statement *statement);
void object_create_trigger(struct session *session, const struct statement *statement);
void object_drop(struct session *session, const struct statement *statement);

#endif
