/* Faults that tests arm, and the places where they fire. docs/test-server.md describes them. */
#ifndef TESTSERVER_ENGINE_FAULT_H
#define TESTSERVER_ENGINE_FAULT_H

#include <sqlite3.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct session;
struct procedure_call;

enum fault_point {
    POINT_LOGIN,
    POINT_STATEMENT,
    POINT_BULK,
    POINT_COMMIT,
    POINT_ANY_COMMIT,
    POINT_RECEIVE,
    POINT_SEND,
};

enum fault_action {
    ACTION_NONE,
    ACTION_CUT,
    ACTION_CUT_AFTER,
    ACTION_LATE,
    ACTION_LOSE,
    ACTION_STALL,
    ACTION_RESTART,
    ACTION_ERROR,
};

struct fault {
    enum fault_point point;
    enum fault_action action;
    int64_t skip;
    int64_t times; /* negative for always */
    int64_t bytes; /* negative if not given */
    int64_t commits;
    double seconds;
    int number;
    int severity;
    char text[1024];
    char match[256];
};

struct fault_plan {
    struct fault *armed;
    size_t count;

    double chaos_rate;
    double chaos_seconds;
    unsigned short chaos_state[3];

    double down_until;
    int down_number;

    sqlite3 *snapshot; /* from before a commit that is to be lost; guarded by the write lock */
    _Atomic int64_t commits_until_loss; /* negative if there is none */
};

/* sp_test_fault, sp_test_chaos and sp_test_reset. */
void fault_arm(struct procedure_call *call);
void fault_arm_chaos(struct procedure_call *call);
void fault_reset(struct procedure_call *call);

/* The fault that is due here, often ACTION_NONE. `subject` is what a fault's `match` is looked for in. */
struct fault fault_take(struct session *session, enum fault_point point, const char *subject);

/* Cuts, stalls, restarts or raises. False if the work must not go on. */
bool fault_fire(struct session *session, const struct fault *fault);

bool fault_at_login(struct session *session);
bool fault_at_batch(struct session *session, const char *text, bool has_commit);

/* Around the SQLite commit of a transaction, under the write lock. */
void fault_before_commit(struct session *session, const struct fault *fault);
void fault_after_commit(struct session *session, const struct fault *fault);

/* A link's meter: how many of `size` bytes pass before the connection is cut. */
size_t fault_meter(void *context, bool is_sending, size_t size);

#endif
