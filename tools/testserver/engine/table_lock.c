#include "engine/table_lock.h"

#include "engine/transaction.h"

#define FIRST_ESCALATION 5000
#define ROWS_BETWEEN_ESCALATIONS 1250

static const char *resource_of(struct session *session, store_id table_id)
{
    return arena_printf(&session->arena, TABLE_LOCK "%lld", table_id);
}

struct bulk_lock table_lock_for_bulk(struct session *session, const struct table *table, unsigned hints)
{
    struct bulk_lock lock = {resource_of(session, table->id), "", 0};

    if (table->schema_id < 0)
        return lock;

    bool has_indexes = store_integer(
        session, "SELECT 1 FROM indexes WHERE object_id=%lld AND id>0 AND NOT is_disabled", table->id);
    enum lock_mode mode = LOCK_INTENT;
    if (hints & HINT_TABLOCK ||
        store_integer(session, "SELECT locks_on_bulk FROM objects WHERE id=%lld", table->id))
        mode = has_indexes ? LOCK_EXCLUSIVE : LOCK_BULK;
    else if (store_integer(session,
                           "SELECT 1 FROM indexes i JOIN objects o ON o.id=object_id WHERE o.id=%lld AND "
                           "escalation<>'DISABLE' AND type<=2 AND NOT i.is_disabled",
                           table->id))
        lock.next_escalation = FIRST_ESCALATION; /* a columnstore alone is locked by rowgroups */
    if (transaction_lock(session, (struct lock){lock.resource, mode, false}))
        lock.name = mode == LOCK_INTENT ? "IX" : mode == LOCK_BULK ? "BU" : "X";
    return lock;
}

void table_lock_escalate(struct session *session, struct bulk_lock *lock, int64_t rows)
{
    if (lock->next_escalation == 0 || rows < lock->next_escalation)
        return;
    lock->next_escalation = rows + ROWS_BETWEEN_ESCALATIONS;
    if (lock_acquire(session, (struct lock){lock->resource, LOCK_EXCLUSIVE, false}, 0) == LOCK_GRANTED)
        *lock = (struct bulk_lock){lock->resource, "escalated", 0};
}

void table_lock_schema(struct session *session, const struct name *name)
{
    transaction_lock(session, (struct lock){resource_of(session, catalog_object_id(session, name)),
                                            LOCK_EXCLUSIVE, false});
}
