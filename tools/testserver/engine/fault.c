#include "engine/fault.h"

#include <stdio.h>

#include "base/clock.h"
#include "base/memory.h"
#include "engine/permission.h"
#include "engine/procedure.h"

#define BIT(action) (1U << (action))
#define ANYWHERE (BIT(ACTION_CUT) | BIT(ACTION_STALL) | BIT(ACTION_RESTART) | BIT(ACTION_ERROR))
#define AT_COMMIT (ANYWHERE | BIT(ACTION_CUT_AFTER) | BIT(ACTION_LATE) | BIT(ACTION_LOSE))
#define LONGEST_CHAOS_CUT 20000

/* sp_test_fault's parameters. */
enum {
    GIVEN_POINT,
    GIVEN_ACTION,
    GIVEN_SKIP,
    GIVEN_TIMES,
    GIVEN_BYTES,
    GIVEN_COMMITS,
    GIVEN_SECONDS,
    GIVEN_NUMBER,
    GIVEN_SEVERITY,
    GIVEN_TEXT,
    GIVEN_MATCH,
};

static const char *const point_names[] = {"login",      "statement", "bulk", "commit",
                                          "any_commit", "receive",   "send"};
static const unsigned point_actions[] = {ANYWHERE,  ANYWHERE,        ANYWHERE,       AT_COMMIT,
                                         AT_COMMIT, BIT(ACTION_CUT), BIT(ACTION_CUT)};
static const char *const action_names[] = {NULL,   "cut",   "cut_after", "late",
                                           "lose", "stall", "restart",   "error"};

static void copy_argument(const struct procedure_call *call, int position, char *to, size_t size)
{
    snprintf(to, size, "%s", procedure_text(call, position) ? procedure_text(call, position) : "");
}

void fault_arm(struct procedure_call *call)
{
    struct session *session = call->session;
    struct fault_plan *plan = &session->server->faults;
    const struct value *given = call->arguments;
    struct fault fault = {
        .point = procedure_choice(call, GIVEN_POINT, point_names, COUNT_OF(point_names)),
        .action = procedure_choice(call, GIVEN_ACTION, action_names, COUNT_OF(action_names)),
        .skip = given[GIVEN_SKIP].integer,
        .times = given[GIVEN_TIMES].integer,
        .bytes = given[GIVEN_BYTES].integer,
        .commits = given[GIVEN_COMMITS].integer,
        .seconds = given[GIVEN_SECONDS].real,
        .number = (int)given[GIVEN_NUMBER].integer,
        .severity = (int)given[GIVEN_SEVERITY].integer,
    };

    copy_argument(call, GIVEN_TEXT, fault.text, sizeof fault.text);
    copy_argument(call, GIVEN_MATCH, fault.match, sizeof fault.match);
    if (!(point_actions[fault.point] & BIT(fault.action)))
        session_fail(session, MESSAGE_USER, "That action cannot happen at the point '%s'.",
                     point_names[fault.point]);
    if (fault.point >= POINT_RECEIVE && fault.bytes < 0)
        session_fail(session, MESSAGE_USER, "The point '%s' needs @bytes.", point_names[fault.point]);
    if (!permission_require_in_database(session, "CONTROL") || !session_is_sound(session))
        return;
    fault.skip = fault.point >= POINT_RECEIVE ? fault.bytes : fault.skip;
    pthread_mutex_lock(&session->server->mutex);
    session->is_spared = true;
    plan->armed = memory_resize(plan->armed, plan->count + 1, sizeof *plan->armed);
    plan->armed[plan->count++] = fault;
    pthread_mutex_unlock(&session->server->mutex);
}

void fault_arm_chaos(struct procedure_call *call)
{
    struct server *server = call->session->server;
    uint32_t seed =
        (uint32_t)call->arguments[0].integer * UINT32_C(2654435761); /* spreads neighbouring seeds */

    if (!permission_require_in_database(call->session, "CONTROL"))
        return;
    pthread_mutex_lock(&server->mutex);
    call->session->is_spared = true;
    server->faults.chaos_state[0] = 1;
    memcpy(server->faults.chaos_state + 1, &seed, sizeof seed);
    server->faults.chaos_rate = call->arguments[1].real;
    server->faults.chaos_seconds = call->arguments[2].real;
    pthread_mutex_unlock(&server->mutex);
}

void fault_reset(struct procedure_call *call)
{
    struct server *server = call->session->server;

    if (!permission_require_in_database(call->session, "CONTROL"))
        return;
    pthread_mutex_lock(&server->mutex);
    server->faults.count = 0;
    server->faults.chaos_rate = server->faults.down_until = 0;
    server->faults.commits_until_loss = -1;
    for (size_t i = 0; i < JOURNAL_COUNT; i++)
        json_array_clear(server->journals[i]);
    pthread_mutex_unlock(&server->mutex);
}

static void record(struct session *session, const struct fault *fault)
{
    if (fault->action != ACTION_NONE)
        session_record(
            session, JOURNAL_FAULTS,
            json_pack("[iss]", session->id, point_names[fault->point], action_names[fault->action]));
}

static struct fault draw_chaos(struct fault_plan *plan, enum fault_point point, unsigned actions)
{
    static const int transient[] = {MESSAGE_DEADLOCK, 40197, 40501, MESSAGE_DATABASE_UNAVAILABLE, 49918};
    struct fault fault = {
        .point = point, .action = nrand48(plan->chaos_state) % (ACTION_ERROR + 1), .bytes = -1};

    if (erand48(plan->chaos_state) >= plan->chaos_rate || !(actions & BIT(fault.action)))
        return (struct fault){0};
    fault.seconds = erand48(plan->chaos_state) * plan->chaos_seconds;
    fault.number = point == POINT_LOGIN || fault.action == ACTION_RESTART
                       ? MESSAGE_DATABASE_UNAVAILABLE
                       : transient[nrand48(plan->chaos_state) % COUNT_OF(transient)];
    if (fault.action == ACTION_CUT)
        fault.bytes = nrand48(plan->chaos_state) % LONGEST_CHAOS_CUT;
    return fault;
}

/* Considers only faults whose action is among `actions`. */
static struct fault take(struct session *session, enum fault_point point, const char *subject,
                         unsigned actions)
{
    struct fault_plan *plan = &session->server->faults;
    struct fault due = {0};

    if (session->is_spared || session->is_detached)
        return due;
    pthread_mutex_lock(&session->server->mutex);
    for (size_t i = 0; i < plan->count; i++) {
        struct fault *fault = &plan->armed[i];
        bool is_here = fault->point == point || (fault->point == POINT_ANY_COMMIT && point == POINT_COMMIT);

        if (!is_here || !(actions & BIT(fault->action)) || fault->times == 0 ||
            !strcasestr(subject, fault->match))
            continue;
        if (fault->skip-- <= 0 && due.action == ACTION_NONE) {
            fault->times--;
            due = *fault;
        }
    }
    if (due.action == ACTION_NONE && plan->chaos_rate > 0)
        due = draw_chaos(plan, point, actions & point_actions[point]);
    pthread_mutex_unlock(&session->server->mutex);
    record(session, &due);
    return due;
}

struct fault fault_take(struct session *session, enum fault_point point, const char *subject)
{
    return take(session, point, subject, ~BIT(ACTION_LATE));
}

static void drop_others(struct session *session, double down_seconds, int down_number)
{
    struct server *server = session->server;

    pthread_mutex_lock(&server->mutex);
    server->faults.down_until = clock_seconds() + down_seconds;
    server->faults.down_number = down_number;
    for (const struct session *other = server->sessions; other; other = other->next)
        if (other != session && other->login && !other->is_spared)
            link_shut(&other->link);
    pthread_mutex_unlock(&server->mutex);
}

static bool raise_error(struct session *session, const struct fault *fault)
{
    if (*fault->text)
        session_fail(session, fault->number, "%s", fault->text);
    else if (fault->number == MESSAGE_DATABASE_UNAVAILABLE)
        session_fail(session, fault->number,
                     "Database '" DATABASE_NAME "' on server '" SERVER_NAME
                     "' is not currently available. Please retry the connection later.");
    else
        session_fail(session, fault->number, "The test server was told to fail with error %d.",
                     fault->number);
    if (fault->severity)
        session->error.severity = fault->severity;
    session->least_reach = REACH_TRANSACTION;
    return false;
}

bool fault_fire(struct session *session, const struct fault *fault)
{
    switch (fault->action) {
    case ACTION_CUT:
        return session_cut(session);
    case ACTION_STALL:
        return session_sleep(session, fault->seconds);
    case ACTION_RESTART:
        drop_others(session, fault->seconds, fault->number);
        return session_cut(session);
    case ACTION_ERROR:
        return raise_error(session, fault);
    default:
        return true;
    }
}

bool fault_at_login(struct session *session)
{
    struct server *server = session->server;

    pthread_mutex_lock(&server->mutex);
    bool is_down = !session->is_spared && clock_seconds() < server->faults.down_until;
    struct fault fault = {.action = server->faults.down_number ? ACTION_ERROR : ACTION_CUT,
                          .number = server->faults.down_number};
    pthread_mutex_unlock(&server->mutex);

    if (!is_down)
        fault = fault_take(session, POINT_LOGIN, session->login);
    return fault_fire(session, &fault);
}

bool fault_at_batch(struct session *session, const char *text, bool has_commit)
{
    struct fault fault = fault_take(session, POINT_STATEMENT, text);

    if (!fault_fire(session, &fault))
        return false;
    if (!has_commit)
        return true;
    fault =
        take(session, session->transaction.has_bulk ? POINT_COMMIT : POINT_ANY_COMMIT, "", BIT(ACTION_LATE));
    if (fault.action == ACTION_LATE) {
        link_shut(&session->link);
        session->link.is_broken = session->is_detached = true;
        session_sleep(session, fault.seconds);
    }
    return true;
}

static void copy_database(struct session *session, sqlite3 *to, sqlite3 *from)
{
    sqlite3_backup *backup = sqlite3_backup_init(to, "main", from, "main");
    int result = backup ? sqlite3_backup_step(backup, -1) : SQLITE_ERROR;

    sqlite3_backup_finish(backup);
    if (result != SQLITE_DONE)
        session_fail(session, MESSAGE_USER, "The test server cannot copy its database: %s.",
                     sqlite3_errstr(result));
}

void fault_before_commit(struct session *session, const struct fault *fault)
{
    struct fault_plan *plan = &session->server->faults;
    sqlite3 *committed;

    if (!fault_fire(session, fault) || fault->action != ACTION_LOSE || plan->commits_until_loss >= 0)
        return;
    sqlite3_close(plan->snapshot);
    sqlite3_open("", &plan->snapshot);
    sqlite3_open(session->server->store_path, &committed);
    copy_database(session, plan->snapshot, committed);
    sqlite3_close(committed);
    plan->commits_until_loss = fault->commits;
}

void fault_after_commit(struct session *session, const struct fault *fault)
{
    struct fault_plan *plan = &session->server->faults;

    /* All is undone before the answer leaves, so that no client can confirm what is about to vanish. */
    if (!session->is_spared && plan->commits_until_loss >= 0 && plan->commits_until_loss-- == 0) {
        drop_others(session, 0, 0);
        copy_database(session, session->store, plan->snapshot);
        session->reply.is_last = true;
    }
    if (fault->action == ACTION_CUT_AFTER)
        session_cut(session);
}

size_t fault_meter(void *context, bool is_sending, size_t size)
{
    struct session *session = context;
    struct fault_plan *plan = &session->server->faults;
    const struct fault *due = NULL;
    enum fault_point point = is_sending ? POINT_SEND : POINT_RECEIVE;

    if (session->is_spared)
        return size;
    pthread_mutex_lock(&session->server->mutex);
    for (size_t i = 0; i < plan->count && !due; i++) {
        struct fault *fault = &plan->armed[i];

        if (fault->point != point || fault->times == 0)
            continue;
        if ((int64_t)size <= fault->skip) {
            fault->skip -= (int64_t)size;
        } else {
            size = (size_t)fault->skip;
            fault->skip = fault->bytes;
            fault->times--;
            due = fault;
        }
    }
    pthread_mutex_unlock(&session->server->mutex);
    if (due)
        record(session, &(struct fault){.point = point, .action = ACTION_CUT});
    return size;
}
