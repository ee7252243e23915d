/* Seeded random numbers for property tests. PARBCP_TEST_SEED picks another sequence. */
#ifndef PARBCP_TESTS_RANDOM_H
#define PARBCP_TESTS_RANDOM_H

#include <stdint.h>

struct random {
    uint64_t state;
};

struct random random_seeded(uint64_t stream);
uint64_t random_next(struct random *random);

/* From 0 up to, but not including, `limit`. */
uint64_t random_below(struct random *random, uint64_t limit);

#endif
