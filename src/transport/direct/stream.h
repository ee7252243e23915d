/* A two-way run of bytes. TDS 7 first carries TLS in packets and then packets in TLS, so each of the two
 * layers is written against this and not against the other. */
#ifndef PARBCP_TRANSPORT_DIRECT_STREAM_H
#define PARBCP_TRANSPORT_DIRECT_STREAM_H

#include "base/error.h"
#include "base/slice.h"

struct stream {
    /* With `more`, the bytes may be held back until a later call. */
    bool (*send)(void *context, struct slice bytes, bool more, struct error *error);
    /* Waits for at least one byte. Returns how many came, or 0 on failure. */
    size_t (*receive)(void *context, uint8_t *to, size_t room, struct error *error);
    void *context;
};

#endif
