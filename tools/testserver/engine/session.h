/* The server and its connections. Each session belongs to one thread.
 *
 * A session keeps the first error of a statement. While it has one, the store and the catalog do nothing
 * and return nothing, so a run of steps needs only one check, at its end. */
#ifndef TESTSERVER_ENGINE_SESSION_H
#define TESTSERVER_ENGINE_SESSION_H

#include <jansson.h>
#include <pthread.h>
#include <sqlite3.h>
#include <stdatomic.h>

#include "data/message.h"
#include "engine/fault.h"
#include "engine/lock.h"
#include "sql/syntax.h"
#include "wire/link.h"
#include "wire/reply.h"

#define DATABASE_NAME "testdb"
#define ADMINISTRATOR "sa"
#define SERVER_NAME "tds-testserver"

enum encryption {
    ENCRYPTION_REQUIRED, /* TLS 1.2 inside TDS 7.4 */
    ENCRYPTION_STRICT,   /* TDS 8 */
    ENCRYPTION_NONE,
};

struct settings {
    const char *folder;
    int port;
    bool discards;
    bool records;
    enum encryption encryption;
    const char *certificate_name;
    bool is_certificate_expired;
    const char *redirect_host;
    int redirect_port; /* where `port` sends its clients, or 0 */
    bool lacks_utf8;
    const char *access_token_file;
    const char *access_token;
    double log_rate; /* these two in bytes a second; 0 for no limit */
    double connection_rate;
    double delay; /* in seconds */
};

enum journal {
    JOURNAL_LOGINS,
    JOURNAL_BULK_BATCHES,
    JOURNAL_FAULTS,
    JOURNAL_COUNT,
};

struct server {
    struct settings settings;
    SSL_CTX *tls;
    char *store_path;

    pthread_mutex_t mutex; /* guards all below, and in each session its `locks`, names and `next` */
    pthread_cond_t locks_changed;
    struct session *sessions;
    int last_session_id;
    struct fault_plan faults;
    double logged_until;
    json_t *journals[JOURNAL_COUNT];
};

struct variable {
    const char *name;
    struct type type;
    struct value value;
    struct buffer bytes;
};

/* What one batch, dynamic statement or trigger can see. */
struct frame {
    struct variable *variables;
    size_t variable_count;
    const struct table *inserted; /* in a trigger */
    int depth;
};

struct options {
    bool hides_counts;
    bool aborts_transaction;
    bool describes_only;
    bool begins_implicitly;
    int64_t lock_timeout; /* in milliseconds; negative for none */
    int64_t text_size;
    int64_t identity_insert_table;
};

struct transaction {
    int depth;
    uint64_t descriptor;
    bool is_writing; /* holds the write lock and a SQLite transaction */
    bool has_claim;  /* holds the write lock, but has not written */
    bool is_doomed;
    bool has_bulk;

    /* Discarded rows that are counted only once it writes, so that simulated loads overlap as real ones do.
     */
    int64_t uncounted_table;
    int64_t uncounted_rows;
};

enum flow {
    FLOW_ON,
    FLOW_BREAK,
    FLOW_CONTINUE,
    FLOW_RETURN,
    FLOW_CATCH,
    FLOW_ABORT,
};

struct session {
    struct server *server;
    struct session *next;
    int id;
    char *login;
    char *user;
    char *host;
    char *program;
    atomic_bool is_busy;
    atomic_bool is_governed; /* waits for the simulated log */
    double received_until;
    bool knows_utf8;
    bool is_spared;   /* by faults */
    bool is_detached; /* runs on although its client is gone */

    struct link link;
    struct reply reply;
    sqlite3 *store;
    struct lock_holder locks;
    struct transaction transaction;
    struct options options;
    const struct statement *bulk; /* between INSERT BULK and its rows */

    struct arena arena; /* released after each statement and request */
    struct frame *frame;
    enum flow flow;
    int try_depth;
    int line;
    struct error error;
    enum message_reach least_reach; /* of `error`, whatever its number */
    struct error caught;
    int last_error;
    int64_t row_count;
    struct value last_identity;
};

/* Takes over the socket and joins the server's list. */
struct session *session_open(struct server *server, int socket);
void session_close(struct session *session);

void session_reset_options(struct session *session);

static inline bool session_is_sound(const struct session *session)
{
    return session->error.kind == ERROR_NONE;
}

/* 0 with no error, and -1 for one that the client is not told of. */
static inline int session_error_number(const struct session *session)
{
    return session_is_sound(session) ? 0 : session->error.kind == ERROR_SERVER ? session->error.number : -1;
}

/* Returns false. */
__attribute__((format(printf, 3, 4))) bool session_fail(struct session *session, int number,
                                                        const char *format, ...);

/* Fails if the client has gone, or has sent an attention. */
bool session_check_client(struct session *session);

/* False if the client ended the wait. */
bool session_sleep(struct session *session, double seconds);

/* Ends the connection with no answer. Returns false. */
bool session_cut(struct session *session);

/* NULL, with an error, if it is not declared. */
struct variable *session_variable(struct session *session, const char *name);

/* Takes over `row`, a JSON array of the journal's columns. */
void session_record(struct session *session, enum journal journal, json_t *row);

#endif
