/* The freetds transport: db-lib's queries and bulk copy. db-lib gets finished binary values and converts
 * none, since its conversions from text alter data without an error. */
#ifndef PARBCP_TRANSPORT_FREETDS_FREETDS_H
#define PARBCP_TRANSPORT_FREETDS_FREETDS_H

#include <sybdb.h>

#include "transport/transport.h"

#define FREETDS_ADVICE "use --transport direct"

/* What db-lib's handlers heard during the calls of one operation: the first of each kind. */
struct complaints {
    struct error interruption; /* why we made it stop waiting */
    struct error server;
    struct error library;
    bool session_ended;
};

struct binding;

struct freetds {
    struct connection connection;
    DBPROCESS *process;
    struct complaints complaints;
    unsigned code_page; /* of the database; 0 until asked for */

    /* Of the bulk insert in progress. */
    struct binding *bindings;
    size_t binding_count;
    struct buffer partial_row;
    uint64_t rows_sent;
};

static inline struct freetds *freetds_of(struct connection *connection)
{
    return (struct freetds *)connection;
}

/* library.c */

/* Comes before any use of db-lib. */
void freetds_start(void);

/* dbopen, with what it has to say. */
DBPROCESS *freetds_log_in(LOGINREC *login, const char *server, struct complaints *complaints);

/* Makes the connection's waits end on cancellation, at its deadline, and when the server has vanished. */
void freetds_watch(struct freetds *freetds);

/* Begins an operation, with no complaints. */
void freetds_listen(struct freetds *freetds);

/* Ends an operation: true if the calls `succeeded` and nobody complained. */
bool freetds_conclude(struct freetds *freetds, bool succeeded, struct error *error);

/* Whether this version of db-lib alters text that ends in a blank or is a lone NUL. */
bool freetds_trims_text(void);

/* Two versions go on using the first server's TLS session with the second. */
bool freetds_follows_redirects(void);

/* login.c */
bool freetds_open(struct connection *connection, const struct address *address, struct error *error);

/* query.c */
bool freetds_query(struct connection *connection, const char *sql, row_reader *read_row, void *context,
                   struct error *error);

/* Its two halves. */
bool freetds_send_query(struct freetds *freetds, const char *sql, struct error *error);
bool freetds_read_results(struct freetds *freetds, row_reader *read_row, void *context, struct error *error);

/* The columns of the current result as the server declared them, for the caller to free. Code pages are 0. */
bool freetds_describe(struct freetds *freetds, struct columns *columns, struct error *error);

/* bulk.c */
bool freetds_check_bulk(const struct bulk_request *request, struct error *error);
bool freetds_bulk_begin(struct connection *connection, const struct bulk_request *request,
                        struct error *error);
bool freetds_bulk_write(struct connection *connection, struct slice rows, struct error *error);
bool freetds_bulk_end(struct connection *connection, uint64_t *stored, struct error *error);
void freetds_unbind(struct freetds *freetds);

#endif
