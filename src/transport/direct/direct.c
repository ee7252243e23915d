#include "transport/direct/direct.h"

#include <limits.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "transport/browser.h"

#define MOST_REDIRECTS 10
#define LAST_WORDS_SECONDS 2

#define ALL_HEADERS_SIZE 22
#define TRANSACTION_HEADER_SIZE 18
#define TRANSACTION_HEADER 2

static bool send_on_socket(void *context, struct slice bytes, bool more, struct error *error)
{
    struct direct *direct = context;

    (void)more;
    return tcp_send(direct->socket, bytes, &direct->connection.patience, error);
}

static size_t receive_on_socket(void *context, uint8_t *to, size_t room, struct error *error)
{
    struct direct *direct = context;

    return tcp_receive(direct->socket, to, room, &direct->connection.patience, error);
}

bool direct_read_reply(struct direct *direct, struct reply *reply, struct error *error)
{
    reply->session = &direct->session;
    reply->result_count = &direct->connection.result_count;
    bool succeeded = reply_read(&direct->packets, reply, error);

    direct->connection.broken |= !reply->usable;
    return succeeded;
}

bool direct_explain_break(struct direct *direct, struct error *error)
{
    struct patience *patience = &direct->connection.patience;
    struct error last_words;

    direct->connection.broken = true;
    if (error->kind != ERROR_CONNECTION)
        return false;
    *patience = patience_of(patience->cancel, LAST_WORDS_SECONDS);
    if (!direct_read_reply(direct, &(struct reply){0}, &last_words) && last_words.kind == ERROR_SERVER)
        *error = last_words;
    return false;
}

static bool send_batch(struct direct *direct, const char *sql, struct error *error)
{
    struct buffer message = {0};

    fields_put_number(&message, ALL_HEADERS_SIZE, 4);
    fields_put_number(&message, TRANSACTION_HEADER_SIZE, 4);
    fields_put_number(&message, TRANSACTION_HEADER, 2);
    fields_put_number(&message, direct->session.transaction, 8);
    fields_put_number(&message, 1, 4); /* requests outstanding */

    bool sent = text_append_utf16(&message, slice_of(sql))
                    ? packet_send_message(&direct->packets, PACKET_SQL_BATCH, buffer_slice(&message), error)
                    : error_set(error, ERROR_USAGE, "a name or value for the server is not valid UTF-8");
    buffer_free(&message);
    return sent || direct_explain_break(direct, error);
}

bool direct_run(struct direct *direct, const char *sql, struct reply *reply, struct error *error)
{
    return send_batch(direct, sql, error) && direct_read_reply(direct, reply, error);
}

static bool direct_query(struct connection *connection, const char *sql, row_reader *read_row, void *context,
                         struct error *error)
{
    return direct_run(direct_of(connection), sql, &(struct reply){.read_row = read_row, .context = context},
                      error);
}

static void direct_close(struct connection *connection)
{
    struct direct *direct = direct_of(connection);

    direct_forget_targets(direct);
    tls_free(direct->tls);
    if (direct->socket >= 0)
        close(direct->socket);
    direct->tls = NULL;
    direct->socket = -1;
}

static bool connect_to(struct direct *direct, struct address address, struct error *error)
{
    const struct patience *patience = &direct->connection.patience;

    direct_close(&direct->connection);
    direct->session = (struct session){0};
    direct->tls = tls_create(direct->connection.options, address.host, error);
    if (!direct->tls || !browser_complete(&address, BROWSER_PORT, patience, error))
        return false;

    struct addrinfo *addresses = tcp_resolve(address.host, address.port ? address.port : ADDRESS_DEFAULT_PORT,
                                             SOCK_STREAM, patience, error);
    if (!addresses)
        return false;
    direct->socket = tcp_connect(addresses, patience, error);
    direct->connection.traffic.socket = direct->socket;
    freeaddrinfo(addresses);
    return direct->socket >= 0 &&
           prelogin_negotiate(direct, (struct stream){send_on_socket, receive_on_socket, direct}, error);
}

bool direct_probe(const struct connection *connection, const struct address *address, struct error *error)
{
    struct direct *direct = memory_zeroed(1, sizeof *direct);

    direct->connection = *connection;
    direct->socket = -1;
    bool encrypted = connect_to(direct, *address, error);
    direct_close(&direct->connection);
    free(direct);
    return encrypted;
}

static bool log_in_at(struct direct *direct, struct address address, struct error *error)
{
    return connect_to(direct, address, error) && login_perform(direct, &address, error);
}

static bool follow_redirects(struct direct *direct, struct error *error)
{
    for (int hops = 0; direct->session.redirect.port; hops++) {
        struct address next = direct->session.redirect;

        if (hops == MOST_REDIRECTS)
            return error_set(error, ERROR_CONNECTION, "redirected more than %d times", MOST_REDIRECTS);
        if (!log_in_at(direct, next, error))
            return error_prefix(error, "redirected to %s,%u: ", next.host, next.port);
    }
    return true;
}

static bool read_version(void *context, const struct columns *columns, const struct cell *cells,
                         struct error *error)
{
    struct direct *direct = context;
    char *version = fields_decode_text(cells[0].bytes);

    (void)columns, (void)error;
    direct->is_babelfish = slice_starts_with(slice_of(version), slice_of("Babelfish"));
    free(version);
    return true;
}

static bool direct_open(struct connection *connection, const struct address *address, struct error *error)
{
    struct direct *direct = direct_of(connection);

    direct->socket = -1;
    if (!log_in_at(direct, *address, error) || !follow_redirects(direct, error))
        return false;
    connection->packet_size =
        direct->session.packet_size ? direct->session.packet_size : PACKET_SIZE_AT_LOGIN;
    direct->packets.size = connection->packet_size;
    return direct_query(connection, "SELECT @@VERSION", read_version, direct, error);
}

const struct transport direct_transport = {
    .state_size = sizeof(struct direct),
    .hint_limit = UINT_MAX,
    .open = direct_open,
    .close = direct_close,
    .query = direct_query,
    .bulk_begin = direct_bulk_begin,
    .bulk_write = direct_bulk_write,
    .bulk_end = direct_bulk_end,
};
