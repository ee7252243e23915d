/* The locks that a bulk load takes on its table, as SQL Server's locking guide gives them. Rows are not
 * locked one by one: an intent lock stands for all of them. */
#ifndef TESTSERVER_ENGINE_TABLE_LOCK_H
#define TESTSERVER_ENGINE_TABLE_LOCK_H

#include "engine/catalog.h"

struct bulk_lock {
    const char *resource;
    const char *name;        /* IX, BU, X or escalated; "" for none */
    int64_t next_escalation; /* the row at which it is tried, or 0 */
};

/* Waits for the lock, which lasts to the end of the transaction. */
struct bulk_lock table_lock_for_bulk(struct session *session, const struct table *table, unsigned hints);

/* Escalation never waits: while another transaction has rows locked, it is tried again later. */
void table_lock_escalate(struct session *session, struct bulk_lock *lock, int64_t rows);

/* For TRUNCATE, which shuts out every bulk load. */
void table_lock_schema(struct session *session, const struct name *name);

#endif
