/* Application locks, table locks and the write lock, with one wait graph so that a deadlock between them is
 * found. */
#ifndef TESTSERVER_ENGINE_LOCK_H
#define TESTSERVER_ENGINE_LOCK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define WRITE_LOCK ""         /* no application lock can have this name */
#define TABLE_LOCK "\ttable " /* followed by its id */

struct session;

enum lock_mode {
    LOCK_SHARED,
    LOCK_UPDATE,
    LOCK_EXCLUSIVE,
    LOCK_INTENT, /* these two are for tables, and each goes only with itself */
    LOCK_BULK,
};

struct lock {
    const char *resource;
    enum lock_mode mode;
    bool outlives_transaction;
};

struct lock_holder {
    struct lock *held;
    size_t count;
    const struct lock *wanted;
    uint64_t visit; /* of the last search for a deadlock that came here */
};

/* The values that sp_getapplock returns. */
enum lock_result {
    LOCK_GRANTED_LATE = 1,
    LOCK_GRANTED = 0,
    LOCK_TIMED_OUT = -1,
    LOCK_CANCELLED = -2,
    LOCK_DEADLOCKED = -3,
    LOCK_MISUSED = -999,
};

/* A negative timeout waits for ever. The session that closes a cycle is its victim. */
enum lock_result lock_acquire(struct session *session, struct lock lock, int64_t milliseconds);

/* False if it was not held. */
bool lock_release(struct session *session, const char *resource);
void lock_release_all(struct session *session, bool ends_session);

/* The id of a session that this one waits for, or 0. The caller holds the server's mutex. */
int lock_blocker(const struct session *session);

#endif
