#include "load/throttle.h"

#include <math.h>

#include "base/clock.h"

/* Transactions that each allowed connection must finish in peace before another joins them. */
#define CALM_TRANSACTIONS 16

void throttle_init(struct throttle *throttle)
{
    *throttle = (struct throttle){0};
    pthread_mutex_init(&throttle->lock, NULL);
    pthread_cond_init(&throttle->freed, NULL);
}

void throttle_destroy(struct throttle *throttle)
{
    pthread_mutex_destroy(&throttle->lock);
    pthread_cond_destroy(&throttle->freed);
}

void throttle_set(struct throttle *throttle, unsigned connections, uint64_t rate)
{
    pthread_mutex_lock(&throttle->lock);
    throttle->most = throttle->allowed = throttle->fewest = connections;
    throttle->rate = rate;
    pthread_mutex_unlock(&throttle->lock);
}

unsigned throttle_enter(struct throttle *throttle)
{
    pthread_mutex_lock(&throttle->lock);
    while (throttle->active >= throttle->allowed)
        pthread_cond_wait(&throttle->freed, &throttle->lock);
    throttle->active++;

    unsigned turn = throttle->reductions;
    pthread_mutex_unlock(&throttle->lock);
    return turn;
}

static unsigned halve(struct throttle *throttle)
{
    throttle->calm = 0;
    if (throttle->allowed <= 1)
        return 0;
    throttle->reductions++;
    throttle->allowed /= 2;
    if (throttle->allowed < throttle->fewest)
        throttle->fewest = throttle->allowed;
    return throttle->allowed;
}

unsigned throttle_leave(struct throttle *throttle, unsigned turn, bool conflicted)
{
    unsigned reduced = 0;

    pthread_mutex_lock(&throttle->lock);
    throttle->active--;
    if (conflicted && turn == throttle->reductions) {
        reduced = halve(throttle);
    } else if (!conflicted && throttle->allowed < throttle->most &&
               ++throttle->calm >= CALM_TRANSACTIONS * throttle->allowed) {
        throttle->allowed++;
        throttle->calm = 0;
    }
    pthread_cond_broadcast(&throttle->freed);
    pthread_mutex_unlock(&throttle->lock);
    return reduced;
}

unsigned throttle_observe(struct throttle *throttle, unsigned blocked)
{
    pthread_mutex_lock(&throttle->lock);
    bool is_blocked = 2 * blocked > throttle->allowed && throttle->active <= throttle->allowed;
    unsigned reduced = is_blocked && throttle->seen_blocked ? halve(throttle) : 0;
    throttle->seen_blocked = is_blocked && reduced == 0;
    pthread_mutex_unlock(&throttle->lock);
    return reduced;
}

/* Bytes are paid for before they go. A pause earns credit for one batch at the most, so no burst follows it.
 */
void throttle_pace(struct throttle *throttle, size_t bytes, const struct cancel *cancel)
{
    if (throttle->rate == 0)
        return;

    double now = clock_seconds();
    double cost = (double)bytes / (double)throttle->rate;

    pthread_mutex_lock(&throttle->lock);
    throttle->paid_until = (throttle->paid_until > 0 ? fmax(throttle->paid_until, now - cost) : now) + cost;
    double wait = throttle->paid_until - now;
    pthread_mutex_unlock(&throttle->lock);
    if (wait > 0)
        cancel_wait(cancel, -1, 0, wait);
}
