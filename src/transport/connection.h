/* A session with the server, over either transport.
 *
 * One thread at a time uses a connection. After ERROR_SERVER the reply has been read to its end and the
 * connection can be used again, unless connection_is_broken. After any other error it can only be closed,
 * which rolls back what is open. */
#ifndef PARBCP_TRANSPORT_CONNECTION_H
#define PARBCP_TRANSPORT_CONNECTION_H

#include "base/cancel.h"
#include "value/order.h"

enum transport_kind {
    TRANSPORT_DIRECT,
    TRANSPORT_FREETDS
};

/* Asked at each login, from any thread, so that a token is never older than it need be. The caller erases and
 * frees the result, which is ASCII. */
struct token_source {
    char *(*get)(void *context, const struct cancel *cancel, struct error *error);
    void *context;
};

struct connection_options {
    enum transport_kind transport;
    const char *server;   /* [tcp:]host[\instance][,port] */
    const char *database; /* NULL for the login's own */
    const char *user;
    const char *password;
    struct token_source tokens;    /* in place of those two */
    bool integrated;               /* Kerberos in place of the two; freetds only */
    bool read_only;                /* the application intent */
    const char *ca_file;           /* NULL for the system's authorities */
    const char *certificate_name;  /* expected in the certificate, if not the host's name */
    bool trust_server_certificate; /* encrypt, but check nothing */
    bool strict;                   /* TDS 8 */
    unsigned packet_size;          /* 0 for the largest that TLS allows */
    unsigned login_seconds;        /* 0 for no limit */
    const struct cancel *cancel;   /* ends every wait with ERROR_CANCELLED */
};

struct connection;

/* Logs in, always encrypted, with the ANSI options on. `options` outlives the connection. A certificate or
 * encryption fault is ERROR_FAILED, a refused login ERROR_SERVER, an unreachable server ERROR_CONNECTION. */
struct connection *connection_open(const struct connection_options *options, struct error *error);
void connection_close(struct connection *connection);
bool connection_is_broken(const struct connection *connection);

/* Replaces the cancel given at connection_open, for a wait that has to outlast it. */
void connection_watch(struct connection *connection, const struct cancel *cancel);

/* The packet size that the server granted. */
unsigned connection_packet_size(const struct connection *connection);

/* How much of the time spent waiting on this connection so far is the network's rather than the server's. */
double connection_network_seconds(const struct connection *connection);

/* Called for each row of each result. Cells are in the form of value/wire.h, and last until it returns.
 * From direct, SLICE_PADDING readable bytes follow each. freetds gives all text as char, varchar or text in
 * UTF-8, and cannot give sql_variant. Returning false, with `error` filled, ends the query and breaks the
 * connection. */
typedef bool row_reader(void *context, const struct columns *columns, const struct cell *cells,
                        struct error *error);

/* Runs a batch of T-SQL, given in UTF-8, and waits for as long as the server lives. `read_row` may be NULL.
 * Of several errors from the server, the first is reported. */
bool connection_query(struct connection *connection, const char *sql, row_reader *read_row, void *context,
                      struct error *error);

/* How many results have begun on this connection, empty ones too. A row_reader's row is of the last. */
uint64_t connection_result_count(const struct connection *connection);

enum bulk_hint {
    BULK_TABLOCK = 1 << 0,
    BULK_KEEP_NULLS = 1 << 1,
    BULK_CHECK_CONSTRAINTS = 1 << 2,
    BULK_FIRE_TRIGGERS = 1 << 3,
};

struct bulk_request {
    const char *table;             /* quoted for T-SQL */
    const struct columns *columns; /* all of the table's */
    const size_t *sent;            /* those that a row holds, as rising indexes */
    size_t sent_count;
    unsigned hints;               /* of enum bulk_hint */
    const struct sort_key *order; /* for the ORDER hint, which freetds leaves out */
    size_t order_count;
    const char *advice; /* more hints as T-SQL, which freetds leaves out too; or NULL */
};

/* Appends the hints' keywords, with commas between them. */
void transport_append_hints(struct buffer *sql, unsigned hints);

/* How many hints one bulk insert can carry on this transport. */
unsigned transport_hint_limit(enum transport_kind transport);

/* Finds, as ERROR_USAGE and without a connection, what this transport could not send unchanged. */
bool transport_check_bulk(enum transport_kind transport, const struct bulk_request *request,
                          struct error *error);

/* A bulk insert needs NOCOUNT off, and its request until it ends. It is begin, any number of writes, and end,
 * inside whatever transaction is open. It holds at least one row. Writes carry rows as value/wire.h describes
 * them and may part them anywhere. `stored` is the server's own count. */
bool connection_bulk_begin(struct connection *connection, const struct bulk_request *request,
                           struct error *error);
bool connection_bulk_write(struct connection *connection, struct slice rows, struct error *error);
bool connection_bulk_end(struct connection *connection, uint64_t *stored, struct error *error);

#endif
