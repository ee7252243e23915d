/* The limits of a distant, governed server: a cap on its log, a rate for each connection, and a delay. */
#ifndef TESTSERVER_ENGINE_SIMULATION_H
#define TESTSERVER_ENGINE_SIMULATION_H

#include "engine/session.h"

static inline bool simulation_is_on(const struct settings *settings)
{
    return settings->log_rate > 0 || settings->connection_rate > 0 || settings->delay > 0;
}

/* Waits as long as these bytes of a bulk message take, when each is logged `copies` times. Short waits are
 * saved up until the message's last bytes. */
void simulation_take_bytes(struct session *session, size_t bytes, int64_t copies, bool are_last);

/* Comes before each reply. */
void simulation_delay(const struct session *session);

#endif
