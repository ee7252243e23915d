/* Reads the server's answer to one message: a stream of tokens ([MS-TDS] 2.2.7). Any bytes are safe. */
#ifndef PARBCP_TRANSPORT_DIRECT_REPLY_H
#define PARBCP_TRANSPORT_DIRECT_REPLY_H

#include "transport/address.h"
#include "transport/connection.h"
#include "transport/direct/metadata.h"
#include "transport/direct/packet.h"

enum token {
    TOKEN_OFFSET = 0x78,
    TOKEN_RETURN_STATUS = 0x79,
    TOKEN_COLUMNS = 0x81,
    TOKEN_TABLE_NAMES = 0xA4,
    TOKEN_COLUMN_INFO = 0xA5,
    TOKEN_ORDER = 0xA9,
    TOKEN_ERROR = 0xAA,
    TOKEN_INFO = 0xAB,
    TOKEN_LOGIN_ACK = 0xAD,
    TOKEN_FEATURE_ACK = 0xAE,
    TOKEN_ROW = 0xD1,
    TOKEN_SPARSE_ROW = 0xD2,
    TOKEN_CHANGE = 0xE3,
    TOKEN_SESSION_STATE = 0xE4,
    TOKEN_FEDERATION_INFO = 0xEE,
    TOKEN_DONE = 0xFD,
    TOKEN_DONE_PROCEDURE = 0xFE,
    TOKEN_DONE_IN_PROCEDURE = 0xFF,
};

#define FEATURES_END 0xFF

/* What replies change for the rest of the connection. */
struct session {
    bool logged_in;
    unsigned packet_size;    /* 0 until granted */
    uint64_t transaction;    /* 0 outside one */
    struct address redirect; /* with port 0 unless the login belongs elsewhere */
};

struct reply {
    /* Given. */
    struct session *session;
    row_reader *read_row; /* may be NULL */
    void *context;
    uint64_t *result_count;       /* added to, if not NULL */
    struct metadata *last_result; /* if not NULL, receives its columns, for the caller to free */

    /* Found. */
    bool counted;
    uint64_t count; /* of the last statement outside any procedure or trigger that gave one */
    bool usable;    /* the reply was read to its end and the session lives */
};

/* An error from the server is reported even if the link breaks after it. */
bool reply_read(struct packets *packets, struct reply *reply, struct error *error);

#endif
