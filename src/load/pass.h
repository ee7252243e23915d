/* One run of the feeders, and of the threads that take their batches, over every input that is not settled.
 */
#ifndef PARBCP_LOAD_PASS_H
#define PARBCP_LOAD_PASS_H

#include "load/state.h"

/* What is done with the batches. Each of the plan's threads calls `open` for a state of its own, `take` for
 * each batch that it gets, and `close`. A failure of `take` stops the pass. */
struct consumer {
    void *(*open)(struct load *load, unsigned index, void *context);
    bool (*take)(void *own, const struct batch *batch, struct error *error);
    void (*close)(void *own);
    void *context;
};

/* Returns when all its threads have ended. A failure is left in load->failure. */
bool pass_run(struct load *load, const struct consumer *consumer);

#endif
