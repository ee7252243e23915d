/* The ledger, as the commands that load nothing see it. */
#ifndef PARBCP_LOAD_INQUIRY_H
#define PARBCP_LOAD_INQUIRY_H

#include "load/session.h"
#include "target/ledger.h"

struct inquiry {
    struct task *task;
    struct table_name name;
    struct server server;
    struct session session;
    struct ledger ledger;
    struct ledger_state *tables; /* that have entries: all, or the one named */
    size_t table_count;
};

/* Reads the ledger, and calls `act` on it. Both are repeated after a fault that may pass. */
enum parbcp_status inquiry_run(struct task *task, bool (*act)(struct inquiry *inquiry, struct error *error),
                               struct error *error);

/* Reads the ledger again. */
bool inquiry_read(struct inquiry *inquiry, struct error *error);

#endif
