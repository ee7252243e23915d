/* A thread that cuts inputs into batches, and passes over what the ledger has already. */
#ifndef PARBCP_LOAD_FEEDER_H
#define PARBCP_LOAD_FEEDER_H

#include "load/state.h"
#include "load/thread.h"

struct feeder {
    struct load *load;
    struct load_input *pipe; /* the one input of this feeder, or NULL for one that takes files in turn */
    atomic_size_t *next_file;
    struct thread thread;
    struct batch batch;
    bool (*deliver)(struct feeder *feeder, struct batch *batch,
                    struct error *error); /* empties the batch; NULL for the queue */
    struct batch
        held; /* full, but kept until `batch` has the plan's least rows, so that the last is not short */
    bool has_fed;
};

/* `argument` is a struct feeder. */
void *feeder_run(void *argument);

/* Cuts one input, whose last records stay in the batch. The caller is one of the input's holders. */
bool feeder_read_input(struct feeder *feeder, struct load_input *input, struct error *error);

#endif
