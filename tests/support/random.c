#include "support/random.h"

#include <stdlib.h>
#include <xxhash.h>

struct random random_seeded(uint64_t stream)
{
    const char *seed = getenv("PARBCP_TEST_SEED");

    return (struct random){XXH3_64bits_withSeed(&stream, sizeof stream, seed ? strtoull(seed, NULL, 10) : 0)};
}

uint64_t random_next(struct random *random)
{
    random->state++;
    return XXH3_64bits(&random->state, sizeof random->state);
}

uint64_t random_below(struct random *random, uint64_t limit)
{
    return random_next(random) % limit;
}
