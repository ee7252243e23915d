/* How much of a connection's waiting the network accounts for, as opposed to the server behind it. */
#ifndef PARBCP_TRANSPORT_TRAFFIC_H
#define PARBCP_TRANSPORT_TRAFFIC_H

#include <stdint.h>

struct traffic {
    int socket;
    uint64_t round_trips;
    double writing_seconds; /* spent handing over bulk rows */
};

/* Since the socket was opened: the round trips at the least that one has taken, and the writing for which the
 * receiver's window had room. */
double traffic_network_seconds(const struct traffic *traffic);

#endif
