#include "engine/simulation.h"

#include <math.h>
#include <unistd.h>

#include "base/clock.h"

#define SHORTEST_SLEEP 0.001

/* How much unused time may be made up for, as after oversleeping. A connection's ends with each message, so a
 * message never takes less than its bytes need. */
#define CONNECTION_CREDIT INFINITY
#define LOG_CREDIT 0.05

static void sleep_for(double seconds)
{
    if (seconds > 0)
        usleep((useconds_t)(seconds * 1e6));
}

/* Returns when the bytes are paid for. */
static double charge(double *paid_until, double now, double credit, double bytes, double rate)
{
    return rate > 0 ? (*paid_until = fmax(*paid_until, now - credit) + bytes / rate) : now;
}

void simulation_take_bytes(struct session *session, size_t bytes, int64_t copies, bool are_last)
{
    struct server *server = session->server;

    if (!simulation_is_on(&server->settings))
        return;

    double now = clock_seconds();
    if (session->received_until == 0)
        session->received_until = now;

    double received = charge(&session->received_until, now, CONNECTION_CREDIT, (double)bytes,
                             server->settings.connection_rate);
    pthread_mutex_lock(&server->mutex);
    double logged = charge(&server->logged_until, now, LOG_CREDIT, (double)bytes * (double)copies,
                           server->settings.log_rate);
    pthread_mutex_unlock(&server->mutex);

    double wait = fmax(received, logged) - now;
    session->is_governed = logged > fmax(received, now);
    if (wait >= SHORTEST_SLEEP || are_last)
        sleep_for(wait);
    session->is_governed = false;
    if (are_last)
        session->received_until = 0;
}

void simulation_delay(const struct session *session)
{
    sleep_for(session->server->settings.delay);
}
