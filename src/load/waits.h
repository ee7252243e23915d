/* Where the workers' time goes, and so what holds a load back. */
#ifndef PARBCP_LOAD_WAITS_H
#define PARBCP_LOAD_WAITS_H

#include "load/task.h"

enum wait_kind {
    WAIT_READING, /* for a batch */
    WAIT_CLIENT,  /* on a processor, or ready to be */
    WAIT_NETWORK,
    WAIT_SERVER,
    WAIT_MAX_RATE,
    WAIT_KIND_COUNT,
};

struct waits {
    double seconds[WAIT_KIND_COUNT];
};

/* The start of some work that one thread does on one connection. */
struct wait_mark {
    double wall;
    double client;
    double network;
};

struct wait_mark waits_mark(const struct connection *connection);

/* Shares out the time since the mark. `connection` is the same, or NULL if it has been closed. */
void waits_account(struct waits *waits, struct wait_mark mark, const struct connection *connection);

void waits_add(struct waits *sum, const struct waits *waits);

/* The name of the longest wait. */
const char *waits_bottleneck(const struct waits *waits);

void waits_report(const struct waits *waits, json_t *report);

/* Names the bottleneck in the summary. `log_cap` is in bytes a second, or 0 if unknown. */
void waits_summarize(const struct waits *waits, uint64_t log_cap, struct task *task);

#endif
