/* One timed load of the sample into the scratch copy. */
#ifndef PARBCP_TUNE_TRIAL_H
#define PARBCP_TUNE_TRIAL_H

#include "load/state.h"

struct bench_trial {
    unsigned connections; /* 0 leaves it to the plan */
    uint64_t batch_rows;  /* the same */

    /* What came of it. */
    unsigned connections_used;
    uint64_t rows;
    uint64_t bytes;        /* after decompression */
    uint64_t stored_bytes; /* before it */
    double seconds;
    const char *bottleneck;
};

struct bench_results {
    struct bench_trial *trials; /* the first has the command's own options */
    size_t count;
    size_t best;
};

static inline double bench_trial_rate(const struct bench_trial *trial)
{
    return (double)trial->bytes / trial->seconds;
}

/* Loads the inputs of `bench`, whose table has been described, into the table called `copy`. */
bool bench_trial_run(struct bench_trial *trial, const struct load *bench, const char *copy,
                     struct error *error);

#endif
