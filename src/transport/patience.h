/* What ends a wait for the network, and waiting accordingly. */
#ifndef PARBCP_TRANSPORT_PATIENCE_H
#define PARBCP_TRANSPORT_PATIENCE_H

#include "base/cancel.h"

struct patience {
    const struct cancel *cancel;
    unsigned seconds; /* 0 for no limit */
    double deadline;
};

/* The time starts now. */
struct patience patience_of(const struct cancel *cancel, unsigned seconds);

/* Fails with ERROR_CANCELLED, or with ERROR_CONNECTION once the time is up. */
bool patience_check(const struct patience *patience, struct error *error);

/* Waits at most `seconds` for poll `events`, and sets `ready` if they came. Fails as patience_check does. */
bool patience_wait(const struct patience *patience, int descriptor, short events, double seconds, bool *ready,
                   struct error *error);

/* Makes a library call that cannot be interrupted, `run(job)`, on a thread of its own. If this fails, the
 * job is no longer the caller's: `discard(job)` is called, now or when `run` returns. */
bool patience_run(const struct patience *patience, void (*run)(void *job), void (*discard)(void *job),
                  void *job, struct error *error);

#endif
