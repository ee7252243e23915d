#include "wire/request.h"

#include "engine/execute.h"
#include "engine/procedure.h"
#include "engine/simulation.h"
#include "engine/transaction.h"
#include "wire/bulk.h"

#define HEADER_TRANSACTION 2
#define PROCEDURE_BY_NUMBER 0xFFFF
#define PROCEDURE_EXECUTE_SQL 10
#define THEN_BEGIN 0x01

enum {
    MANAGER_BEGIN = 5,
    MANAGER_COMMIT = 7,
    MANAGER_ROLLBACK = 8,
};

static bool refuse(struct session *session, const char *reason)
{
    session_fail(session, MESSAGE_PROTOCOL,
                 "The incoming tabular data stream (TDS) protocol stream is incorrect. %s", reason);
    return false;
}

/* ALL_HEADERS must name the transaction that is open. */
static bool read_headers(struct session *session, struct cursor *message)
{
    struct cursor headers = {cursor_take(message, cursor_integer(message, 4) - 4), false};

    while (headers.rest.size > 0) {
        struct cursor header = {cursor_take(&headers, cursor_integer(&headers, 4) - 4), false};
        uint64_t type = cursor_integer(&header, 2);
        uint64_t descriptor = cursor_integer(&header, 8);

        if (type != HEADER_TRANSACTION || header.overran)
            continue;
        if (descriptor == session->transaction.descriptor)
            return true;
        if (descriptor == 0)
            return session_fail(session, MESSAGE_MISSING_DESCRIPTOR,
                                "New request is not allowed to start because it should come with valid "
                                "transaction descriptor.");
        return session_fail(session, MESSAGE_UNKNOWN_DESCRIPTOR,
                            "The server failed to resume the transaction. Desc:%llx.",
                            (unsigned long long)descriptor);
    }
    return refuse(session, "The transaction descriptor header is missing.");
}

static void serve_sql(struct session *session, struct cursor *message)
{
    if (message->rest.size % 2 != 0)
        refuse(session, "The batch has an odd number of bytes.");
    else
        execute_batch(session, cursor_text(message, message->rest.size / 2, &session->arena));
}

static bool read_parameter(struct session *session, struct cursor *message, struct expression *parameter)
{
    const char *name = cursor_text(message, cursor_integer(message, 1), &session->arena);
    struct field_format format;
    struct buffer scratch = {0};
    struct slice bytes;

    cursor_take(message, 1); /* status */

    enum field_status status =
        field_read_format(message, false, &format) ? field_take(&format, message, &bytes) : FIELD_BAD_VALUE;
    if (status > FIELD_NULL)
        return session_fail(session, MESSAGE_RPC_VALUE,
                            "The incoming tabular data stream (TDS) remote procedure call (RPC) protocol "
                            "stream is incorrect. Parameter \"%s\": The supplied value is not valid.",
                            name);
    if (type_family(format.type) == FAMILY_TEXT && !format.type.collation)
        format.type.collation = COLLATION_DEFAULT;
    *parameter =
        (struct expression){.kind = EXPRESSION_LITERAL, .type = format.type, .alias = *name ? name : NULL};
    if (status == FIELD_PRESENT)
        parameter->value = field_decode(&format, bytes, &scratch);
    arena_take(&session->arena, &scratch);
    return true;
}

static void serve_procedure(struct session *session, struct cursor *message)
{
    struct statement call = {.kind = STATEMENT_EXECUTE, .line = 1};
    uint64_t size = cursor_integer(message, 2);
    const char *name = "";

    if (size != PROCEDURE_BY_NUMBER)
        name = cursor_text(message, size, &session->arena);
    else if (cursor_integer(message, 2) == PROCEDURE_EXECUTE_SQL)
        name = "sp_executesql";
    cursor_take(message, 2); /* options */
    if (!parse_name_text(name, &session->arena, &call.name))
        session_fail(session, MESSAGE_UNKNOWN_PROCEDURE, "Could not find stored procedure '%s'.", name);
    for (struct expression **tail = &call.list; message->rest.size > 0 && session_is_sound(session);
         tail = &(*tail)->next)
        read_parameter(session, message, *tail = ARENA_NEW(&session->arena, struct expression));
    if (session_is_sound(session))
        execute_statement(session, &call);
}

static void serve_transaction(struct session *session, struct cursor *message)
{
    uint64_t request = cursor_integer(message, 2);

    if (request == MANAGER_BEGIN) {
        execute_batch(session, "BEGIN TRANSACTION");
    } else if (request == MANAGER_COMMIT || request == MANAGER_ROLLBACK) {
        cursor_take(message, cursor_integer(message, 1)); /* the transaction's name */
        execute_batch(session,
                      arena_printf(&session->arena, "%s; %s",
                                   request == MANAGER_COMMIT ? "COMMIT" : "ROLLBACK",
                                   cursor_integer(message, 1) & THEN_BEGIN ? "BEGIN TRANSACTION" : ""));
    } else {
        refuse(session, "The transaction manager request is not supported.");
    }
}

static void serve_message(struct session *session, struct buffer *bytes)
{
    struct link *link = &session->link;
    bool asks_for_reset = link->status & STATUS_RESET;
    bool awaited_rows = session->bulk != NULL;

    session->bulk = NULL;
    if (!link_read_rest(link, bytes) || link->status & STATUS_IGNORE)
        return;
    if (asks_for_reset)
        execute_reset(session);

    struct cursor message = {buffer_slice(bytes), false};
    if (link->type == PACKET_ATTENTION)
        reply_done(session, TDS_DONE, DONE_ATTENTION, COMMAND_OTHER, 0);
    else if (link->type != PACKET_SQL && link->type != PACKET_RPC && link->type != PACKET_TRANSACTION)
        refuse(session, "A message of this type is not expected here.");
    else if (awaited_rows)
        session_fail(session, MESSAGE_BULK_DATA_EXPECTED,
                     "Bulk load data was expected but not sent. The batch will be terminated.");
    else if (read_headers(session, &message))
        (link->type == PACKET_SQL   ? serve_sql
         : link->type == PACKET_RPC ? serve_procedure
                                    : serve_transaction)(session, &message);
}

static void conclude_request(struct session *session)
{
    const struct link *link = &session->link;

    if (link->violation) {
        session->error.kind = ERROR_NONE;
        refuse(session, link->violation);
    }
    if (session->error.kind == ERROR_SERVER)
        execute_conclude(session, TDS_DONE, COMMAND_OTHER, -1);
    if (session->transaction.is_doomed ||
        (session->error.kind == ERROR_CANCELLED && session->options.aborts_transaction))
        transaction_abandon(session);
    if (link->status & STATUS_IGNORE)
        reply_done(session, TDS_DONE, DONE_ERROR, COMMAND_OTHER, 0);
    transaction_drop_claim(session);
    simulation_delay(session);
    reply_finish(session);
}

void request_serve_all(struct session *session)
{
    struct link *link = &session->link;
    struct buffer message = {0};

    while (!link->is_broken && !session->reply.is_last) {
        struct frame frame = {0};
        bool has_packet = link_read_packet(link, &message);

        session->frame = &frame;
        session->error.kind = ERROR_NONE;
        session->least_reach = REACH_STATEMENT;
        session->flow = FLOW_ON;
        session->line = 1;
        session->is_busy = true;
        if (has_packet && link->type == PACKET_BULK && session->bulk)
            bulk_receive(session, &message);
        else if (has_packet)
            serve_message(session, &message);
        conclude_request(session);
        session->is_busy = false;
        session->frame = NULL;
        execute_free_frame(&frame);
        buffer_free(&message);
        if (!session->bulk)
            arena_release(&session->arena, 0);
    }
}
