/* Reaching a server, and knowing when it is gone. Failures are ERROR_CONNECTION or ERROR_CANCELLED. */
#ifndef PARBCP_TRANSPORT_TCP_H
#define PARBCP_TRANSPORT_TCP_H

#include <netdb.h>
#include <netinet/tcp.h>

#include "base/slice.h"
#include "transport/patience.h"

/* Every address of a host, for sockets of `type`. Release them with freeaddrinfo. */
struct addrinfo *tcp_resolve(const char *host, unsigned port, int type, const struct patience *patience,
                             struct error *error);

/* Returns a tuned, non-blocking socket to whichever of the addresses answers first, or -1. */
int tcp_connect(const struct addrinfo *addresses, const struct patience *patience, struct error *error);

/* Turns on keepalives and turns off Nagle's delay. */
void tcp_tune(int descriptor);

/* Keepalives pause while data waits to be sent or acknowledged, so whoever waits on a socket calls this
 * every few seconds. A server that answers but takes no data passes for ever. */
bool tcp_check_peer(int descriptor, struct error *error);
bool tcp_peer_is_silent(const struct tcp_info *info);

bool tcp_send(int descriptor, struct slice bytes, const struct patience *patience, struct error *error);

/* Waits for at least one byte. Returns how many came, or 0 on failure. */
size_t tcp_receive(int descriptor, uint8_t *to, size_t room, const struct patience *patience,
                   struct error *error);

#endif
