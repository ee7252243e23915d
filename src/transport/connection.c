#include "transport/connection.h"

#include "base/clock.h"
#include "base/memory.h"
#include "transport/transport.h"

static const struct transport *const transports[] = {
    [TRANSPORT_DIRECT] = &direct_transport,
    [TRANSPORT_FREETDS] = &freetds_transport,
};

/* A server's "user options" can change any of these defaults. Indexed views and persisted computed columns
 * need the ANSI options, and a bulk insert's count needs NOCOUNT off. */
static const char session_settings[] =
    "SET ANSI_NULLS ON; SET ANSI_NULL_DFLT_ON ON; SET ANSI_PADDING ON; SET ANSI_WARNINGS ON; "
    "SET ARITHABORT ON; SET CONCAT_NULL_YIELDS_NULL ON; SET QUOTED_IDENTIFIER ON; "
    "SET NUMERIC_ROUNDABORT OFF; SET IMPLICIT_TRANSACTIONS OFF; SET NOCOUNT OFF; SET TEXTSIZE 2147483647";

static unsigned packet_size_to_ask(unsigned wanted)
{
    if (wanted == 0 || wanted > TRANSPORT_LARGEST_PACKET)
        return TRANSPORT_LARGEST_PACKET;
    return wanted < TRANSPORT_SMALLEST_PACKET ? TRANSPORT_SMALLEST_PACKET : wanted;
}

static struct connection *log_in(const struct connection_options *options, const char *token,
                                 struct error *error)
{
    const struct transport *transport = transports[options->transport];
    struct address address;

    if (options->strict && options->trust_server_certificate) {
        error_set(error, ERROR_USAGE, "strict encryption always checks the certificate: leave out -u");
        return NULL;
    }
    if (!address_parse(options->server, &address, error))
        return NULL;

    struct connection *connection = memory_zeroed(1, transport->state_size);
    *connection = (struct connection){
        .transport = transport,
        .options = options,
        .token = token,
        .patience = patience_of(options->cancel, options->login_seconds),
        .packet_size = packet_size_to_ask(options->packet_size),
    };
    if (!transport->open(connection, &address, error) ||
        !connection_query(connection, session_settings, NULL, NULL, error)) {
        if (error->kind != ERROR_CANCELLED)
            error_prefix(error, "cannot connect to %s: ", options->server);
        connection_close(connection);
        return NULL;
    }
    connection->patience = patience_of(options->cancel, 0);
    connection->token = NULL;
    return connection;
}

/* Whoever holds a token can use it on any server, so it goes only to one that has proved who it is. */
static bool may_send_token(const struct connection_options *options, struct error *error)
{
    if (options->trust_server_certificate)
        return error_set(error, ERROR_USAGE,
                         "an Entra token goes only to a server whose certificate is checked: leave out -u "
                         "(--ca-file and --certificate-name help with a certificate that is refused)");
    return options->transport == TRANSPORT_DIRECT ||
           error_set(error, ERROR_USAGE, "FreeTDS has no Entra login; use --transport direct");
}

struct connection *connection_open(const struct connection_options *options, struct error *error)
{
    const struct token_source *tokens = &options->tokens;

    if (!tokens->get)
        return log_in(options, NULL, error);

    char *token =
        may_send_token(options, error) ? tokens->get(tokens->context, options->cancel, error) : NULL;
    if (!token)
        return NULL;

    struct connection *connection = log_in(options, token, error);
    explicit_bzero(token, strlen(token));
    free(token);
    return connection;
}

void connection_close(struct connection *connection)
{
    if (!connection)
        return;
    connection->transport->close(connection);
    free(connection);
}

bool connection_is_broken(const struct connection *connection)
{
    return connection->broken;
}

void connection_watch(struct connection *connection, const struct cancel *cancel)
{
    connection->patience.cancel = cancel;
}

unsigned connection_packet_size(const struct connection *connection)
{
    return connection->packet_size;
}

double connection_network_seconds(const struct connection *connection)
{
    return traffic_network_seconds(&connection->traffic);
}

uint64_t connection_result_count(const struct connection *connection)
{
    return connection->result_count;
}

static bool is_ready(const struct connection *connection, struct error *error)
{
    if (connection->broken)
        return error_set(error, ERROR_CONNECTION, "the connection to the server is lost");
    return cancel_check(connection->patience.cancel, error);
}

static bool note_failure(struct connection *connection, const struct error *error)
{
    if (error->kind != ERROR_SERVER)
        connection->broken = true;
    return false;
}

bool connection_query(struct connection *connection, const char *sql, row_reader *read_row, void *context,
                      struct error *error)
{
    connection->traffic.round_trips++;
    if (is_ready(connection, error) &&
        connection->transport->query(connection, sql, read_row, context, error))
        return true;
    return note_failure(connection, error);
}

unsigned transport_hint_limit(enum transport_kind transport)
{
    return transports[transport]->hint_limit;
}

bool transport_check_bulk(enum transport_kind transport, const struct bulk_request *request,
                          struct error *error)
{
    return !transports[transport]->check_bulk || transports[transport]->check_bulk(request, error);
}

bool connection_bulk_begin(struct connection *connection, const struct bulk_request *request,
                           struct error *error)
{
    connection->traffic.round_trips += 2; /* this one, and its end */
    if (is_ready(connection, error) && transport_check_bulk(connection->options->transport, request, error) &&
        connection->transport->bulk_begin(connection, request, error))
        return true;
    return note_failure(connection, error);
}

bool connection_bulk_write(struct connection *connection, struct slice rows, struct error *error)
{
    double start = clock_seconds();
    bool written = is_ready(connection, error) && connection->transport->bulk_write(connection, rows, error);

    connection->traffic.writing_seconds += clock_seconds() - start;
    return written || note_failure(connection, error);
}

bool connection_bulk_end(struct connection *connection, uint64_t *stored, struct error *error)
{
    if (is_ready(connection, error) && connection->transport->bulk_end(connection, stored, error))
        return true;
    return note_failure(connection, error);
}
