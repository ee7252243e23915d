#include "engine/lock.h"

#include "base/clock.h"
#include "base/memory.h"
#include "engine/session.h"

#define NANOSECONDS_PER_SECOND 1000000000L
#define NANOSECONDS_BETWEEN_CHECKS 20000000L

static bool go_together(enum lock_mode held, enum lock_mode wanted)
{
    return held >= LOCK_INTENT ? wanted == held : held + wanted <= LOCK_SHARED + LOCK_UPDATE;
}

static bool stands_in_way(const struct session *holder, const struct session *waiter)
{
    const struct lock *wanted = waiter->locks.wanted;

    for (size_t i = 0; wanted && holder != waiter && i < holder->locks.count; i++) {
        const struct lock *held = &holder->locks.held[i];

        if (strcmp(held->resource, wanted->resource) == 0 && !go_together(held->mode, wanted->mode))
            return true;
    }
    return false;
}

int lock_blocker(const struct session *session)
{
    for (const struct session *holder = session->server->sessions; holder; holder = holder->next)
        if (stands_in_way(holder, session))
            return holder->id;
    return 0;
}

static bool waits_for(struct session *waiter, const struct session *goal, uint64_t search)
{
    waiter->locks.visit = search;
    for (struct session *holder = waiter->server->sessions; holder; holder = holder->next)
        if (stands_in_way(holder, waiter) &&
            (holder == goal || (holder->locks.visit != search && waits_for(holder, goal, search))))
            return true;
    return false;
}

/* Wakes now and then, to notice a client that has gone. */
static void wait_for_change(struct server *server)
{
    struct timespec until;

    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += NANOSECONDS_BETWEEN_CHECKS;
    until.tv_sec += until.tv_nsec / NANOSECONDS_PER_SECOND;
    until.tv_nsec %= NANOSECONDS_PER_SECOND;
    pthread_cond_timedwait(&server->locks_changed, &server->mutex, &until);
}

static enum lock_result wait_until_free(struct session *session, int64_t milliseconds)
{
    static uint64_t searches; /* under the server's mutex */
    double deadline = clock_seconds() + (double)milliseconds / 1000;
    enum lock_result result = LOCK_GRANTED;

    for (; lock_blocker(session); result = LOCK_GRANTED_LATE) {
        if (milliseconds >= 0 && clock_seconds() >= deadline)
            return LOCK_TIMED_OUT;
        if (waits_for(session, session, ++searches))
            return LOCK_DEADLOCKED;
        wait_for_change(session->server);
        if (!session_check_client(session))
            return LOCK_CANCELLED;
    }
    return result;
}

enum lock_result lock_acquire(struct session *session, struct lock lock, int64_t milliseconds)
{
    struct lock_holder *locks = &session->locks;

    pthread_mutex_lock(&session->server->mutex);
    locks->wanted = &lock;

    enum lock_result result = wait_until_free(session, milliseconds);
    locks->wanted = NULL;
    if (result >= LOCK_GRANTED) {
        lock.resource = memory_copy_text(lock.resource);
        locks->held = memory_resize(locks->held, locks->count + 1, sizeof *locks->held);
        locks->held[locks->count++] = lock;
    }
    pthread_mutex_unlock(&session->server->mutex);
    return result;
}

static void release_at(struct session *session, size_t position)
{
    struct lock_holder *locks = &session->locks;

    pthread_mutex_lock(&session->server->mutex);
    free((char *)locks->held[position].resource);
    locks->held[position] = locks->held[--locks->count];
    pthread_cond_broadcast(&session->server->locks_changed);
    pthread_mutex_unlock(&session->server->mutex);
}

bool lock_release(struct session *session, const char *resource)
{
    for (size_t i = 0; i < session->locks.count; i++)
        if (strcmp(session->locks.held[i].resource, resource) == 0) {
            release_at(session, i);
            return true;
        }
    return false;
}

void lock_release_all(struct session *session, bool ends_session)
{
    for (size_t i = session->locks.count; i-- > 0;)
        if (ends_session || !session->locks.held[i].outlives_transaction)
            release_at(session, i);
}
