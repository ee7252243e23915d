/* Transactions. SQLite has one writer, so a transaction takes the server's write lock at its first change
 * and holds it to its end. Readers never wait: they see what is committed. */
#ifndef TESTSERVER_ENGINE_TRANSACTION_H
#define TESTSERVER_ENGINE_TRANSACTION_H

#include "engine/session.h"

void transaction_begin(struct session *session);
void transaction_commit(struct session *session);
void transaction_rollback(struct session *session);

/* Rolls back whatever is open, if anything. */
void transaction_abandon(struct session *session);

bool transaction_start_writing(struct session *session);

/* Waits for a lock as a statement does: a deadlock or a timeout is the session's error. */
bool transaction_lock(struct session *session, struct lock lock);

/* Counts bulk rows that are not stored. */
void transaction_discard_rows(struct session *session, int64_t table_id, int64_t rows);

/* The write lock is an artefact, so it should not deadlock with application locks where the real server
 * would not. A transaction therefore claims it, briefly and if it can, before an application lock; the claim
 * lapses with the request unless something was written. */
enum lock_result transaction_lock_application(struct session *session, struct lock lock,
                                              int64_t milliseconds);
void transaction_drop_claim(struct session *session);

/* Around a statement that writes: it takes effect whole or, if the session has an error, not at all.
 * Outside a transaction the outermost change commits. */
struct change {
    bool is_open;
    bool commits;
};

struct change transaction_open_change(struct session *session);
void transaction_close_change(struct session *session, struct change change);

#endif
