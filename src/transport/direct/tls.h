/* A TLS client over any stream. */
#ifndef PARBCP_TRANSPORT_DIRECT_TLS_H
#define PARBCP_TRANSPORT_DIRECT_TLS_H

#include "transport/connection.h"
#include "transport/direct/stream.h"

struct tls;

/* Prepares a session with `host`. Each file of authorities is read once in the life of the process. */
struct tls *tls_create(const struct connection_options *options, const char *host, struct error *error);
void tls_free(struct tls *tls);

/* Shakes hands over `below`. A refusal by either side is ERROR_FAILED; the stream's errors pass through. */
bool tls_shake_hands(struct tls *tls, struct stream below, struct error *error);

/* The encrypted stream, running over `below` from now on. Each send of up to 16 KiB is one record. */
struct stream tls_stream(struct tls *tls, struct stream below);

#endif
