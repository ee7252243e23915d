/* A client's socket: TLS, and the packets that messages are cut into ([MS-TDS] 2.2.3). */
#ifndef TESTSERVER_WIRE_LINK_H
#define TESTSERVER_WIRE_LINK_H

#include <openssl/ssl.h>

#include "base/buffer.h"
#include "wire/recording.h"

#define PACKET_HEADER_SIZE 8
#define FIRST_PACKET_SIZE 4096
#define LARGEST_PACKET 32767

enum packet_type {
    PACKET_SQL = 0x01,
    PACKET_RPC = 0x03,
    PACKET_REPLY = 0x04,
    PACKET_ATTENTION = 0x06,
    PACKET_BULK = 0x07,
    PACKET_TRANSACTION = 0x0E,
    PACKET_LOGIN = 0x10,
    PACKET_PRELOGIN = 0x12,
};

enum packet_status {
    STATUS_LAST = 0x01,
    STATUS_IGNORE = 0x02,
    STATUS_RESET = 0x08,
};

struct link {
    int socket;
    SSL *tls;
    FILE *recording; /* or NULL; the link closes it */
    size_t packet_size;
    uint16_t session_id;
    bool is_broken;
    const char *violation; /* the rule that the client broke, if that is why reading stopped */

    uint8_t type; /* of the message being read */
    uint8_t status;
    bool is_inside_message;
    uint8_t packets_sent;

    size_t (*meter)(void *context, bool is_sending, size_t size);
    void *meter_context;
};

/* With `is_wrapped` the handshake travels in PRELOGIN packets, as in TDS 7. */
bool link_start_tls(struct link *link, SSL_CTX *context, bool is_wrapped);

/* Appends one packet's payload. */
bool link_read_packet(struct link *link, struct buffer *out);

/* Appends the rest of the message whose first packet has been read. */
bool link_read_rest(struct link *link, struct buffer *out);

/* Sends and removes the full packets in `message`; with `is_last`, all of it. */
void link_send(struct link *link, enum packet_type type, struct buffer *message, bool is_last);

enum link_state {
    LINK_QUIET,
    LINK_HAS_INPUT,
    LINK_CLOSED,
};

enum link_state link_poll(struct link *link);

/* Any thread may call this. */
void link_shut(const struct link *link);
void link_close(struct link *link);

#endif
