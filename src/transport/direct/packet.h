/* Messages cut into TDS packets, and joined from them ([MS-TDS] 2.2.3). */
#ifndef PARBCP_TRANSPORT_DIRECT_PACKET_H
#define PARBCP_TRANSPORT_DIRECT_PACKET_H

#include "base/buffer.h"
#include "transport/direct/stream.h"

#define PACKET_HEADER_SIZE 8
#define PACKET_SIZE_AT_LOGIN 4096
#define PACKET_SIZE_LIMIT 32767

enum packet_type {
    PACKET_SQL_BATCH = 0x01,
    PACKET_REPLY = 0x04,
    PACKET_BULK_LOAD = 0x07,
    PACKET_LOGIN = 0x10,
    PACKET_PRELOGIN = 0x12,
};

struct packets {
    struct stream stream; /* gets one whole packet a call */
    size_t size;          /* of every packet sent but a message's last */
    size_t filled;
    uint8_t outgoing[PACKET_SIZE_LIMIT];
};

void packet_begin(struct packets *packets, enum packet_type type);
bool packet_write(struct packets *packets, struct slice bytes, struct error *error);
bool packet_end(struct packets *packets, struct error *error);

/* Begin, write and end. */
bool packet_send_message(struct packets *packets, enum packet_type type, struct slice message,
                         struct error *error);

/* Sends the open packet short if `count` more bytes would not fit in it. SQL Server does not allow this. */
bool packet_keep_together(struct packets *packets, size_t count, struct error *error);

/* Appends the next packet's payload to `message`, and says whether that ends the message. */
bool packet_receive(struct packets *packets, struct buffer *message, bool *last, struct error *error);

#endif
