/* The direct transport: the part of TDS that a loader needs, over OpenSSL. Where the protocol leaves a
 * choice, it sends what Microsoft's SqlClient sends. */
#ifndef PARBCP_TRANSPORT_DIRECT_DIRECT_H
#define PARBCP_TRANSPORT_DIRECT_DIRECT_H

#include "transport/direct/reply.h"
#include "transport/direct/tls.h"
#include "transport/transport.h"

struct bulk_target;

#define NONCE_SIZE 32

/* What the server's PRELOGIN said that a token login has to repeat. */
struct token_terms {
    bool required;
    bool has_nonce;
    uint8_t nonce[NONCE_SIZE];
};

struct direct {
    struct connection connection;
    int socket;
    struct tls *tls;
    struct session session;
    struct token_terms token_terms;
    bool is_babelfish;
    struct bulk_target *targets; /* that the server has described on this connection */
    struct packets packets;
};

static inline struct direct *direct_of(struct connection *connection)
{
    return (struct direct *)connection;
}

/* Sends a batch of T-SQL and reads the reply. */
bool direct_run(struct direct *direct, const char *sql, struct reply *reply, struct error *error);
bool direct_read_reply(struct direct *direct, struct reply *reply, struct error *error);

/* After a failed send, puts the server's own reason in `error` if it gave one. Returns false. */
bool direct_explain_break(struct direct *direct, struct error *error);

/* prelogin.c: takes a new socket as far as an encrypted stream of packets. */
bool prelogin_negotiate(struct direct *direct, struct stream socket, struct error *error);

/* login.c: leaves the outcome in the session. */
bool login_perform(struct direct *direct, const struct address *address, struct error *error);

/* bulk.c */
bool direct_bulk_begin(struct connection *connection, const struct bulk_request *request,
                       struct error *error);
bool direct_bulk_write(struct connection *connection, struct slice rows, struct error *error);
bool direct_bulk_end(struct connection *connection, uint64_t *stored, struct error *error);
void direct_forget_targets(struct direct *direct);

#endif
