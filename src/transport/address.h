/* A server's name as users write it. */
#ifndef PARBCP_TRANSPORT_ADDRESS_H
#define PARBCP_TRANSPORT_ADDRESS_H

#include "base/error.h"
#include "base/slice.h"

#define ADDRESS_DEFAULT_PORT 1433

struct address {
    char host[256];     /* a name, or an IP address without brackets */
    char instance[129]; /* or empty */
    unsigned port;      /* or 0 */
};

/* Reads [tcp:]host[\instance][,port], or fails with ERROR_USAGE. Accepted text has no control characters. */
bool address_parse(const char *text, struct address *address, struct error *error);

/* Reads a number from 1 to 65535. */
bool address_parse_port(struct slice text, unsigned *port);

bool address_is_numeric(const char *host);

#endif
