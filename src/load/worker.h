/* A thread with one connection, which sees each batch that it takes into the table or the error file. */
#ifndef PARBCP_LOAD_WORKER_H
#define PARBCP_LOAD_WORKER_H

#include "load/placement.h"
#include "load/state.h"
#include "load/thread.h"

struct worker {
    struct load *load;
    unsigned index;
    const struct placement *placement;
    struct thread thread;

    struct session *session;
    struct transaction *transaction;
    struct batch batch;
    struct cursor cursor;          /* everything before it is committed */
    struct ledger_state committed; /* empty, unless this batch gave cause to read the ledger */
    bool ledger_is_stale;
};

void *worker_run(void *worker);

#endif
