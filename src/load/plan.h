/* How to load this table from these inputs. */
#ifndef PARBCP_LOAD_PLAN_H
#define PARBCP_LOAD_PLAN_H

#include "load/task.h"
#include "target/table.h"

struct plan {
    unsigned connections;
    unsigned file_feeders; /* each pipe has a feeder of its own besides */
    uint64_t batch_rows;
    size_t batch_bytes;
    size_t bytes_in_flight; /* of all batches that have left their feeders */
    unsigned hints;         /* of enum bulk_hint */
};

/* What the login may not do, or the transport cannot, is ERROR_USAGE. */
bool plan_make(struct plan *plan, const struct settings *settings, const struct table *table,
               const struct inputs *inputs, struct error *error);

/* A plan that only reads the inputs, with as many threads as a load has connections where nothing limits it.
 */
void plan_for_reading(struct plan *plan, const struct settings *settings, const struct inputs *inputs);

/* The same as plan_make, for one choice of columns. */
bool plan_check_columns(const struct settings *settings, const struct table *table,
                        const struct bulk_request *request, struct error *error);

/* Tells the user, and the report. */
void plan_announce(const struct plan *plan, struct task *task, const struct table *table);

#endif
