#include "engine/command.h"

#include "data/moment.h"
#include "engine/execute.h"
#include "engine/permission.h"
#include "engine/procedure.h"
#include "engine/statements.h"
#include "engine/transaction.h"
#include "translate/translate.h"

#define USUAL_TEXT_SIZE 4096

static struct value evaluate_as(struct session *session, const struct expression *expression, enum type_id id)
{
    struct type type = type_of(id);

    return translate_evaluate(session, expression, &type);
}

static const char *evaluate_text(struct session *session, const struct expression *expression)
{
    struct value value = evaluate_as(session, expression, TYPE_NVARCHAR);

    return value.kind == VALUE_NULL ? "" : (const char *)value.bytes.data;
}

/* The variables exist already: they are made when their batch starts. */
void command_declare(struct session *session, const struct statement *statement)
{
    for (const struct definition *definition = statement->definitions; definition;
         definition = definition->next)
        if (definition->initial) {
            struct type type = type_of(TYPE_NULL);
            struct value value = translate_evaluate(session, definition->initial, &type);

            execute_assign(session, definition->name, type, value);
        }
}

/* The other options are accepted, and the server always behaves as ANSI has them. */
void command_set_option(struct session *session, const struct statement *statement)
{
    struct options *options = &session->options;
    const struct {
        const char *name;
        bool *is_on;
    } switches[] = {
        {"NOCOUNT", &options->hides_counts},
        {"XACT_ABORT", &options->aborts_transaction},
        {"FMTONLY", &options->describes_only},
        {"IMPLICIT_TRANSACTIONS", &options->begins_implicitly},
    };
    const struct table *table =
        statement->name.object ? table_open_to_alter(session, &statement->name) : NULL;

    if (table)
        options->identity_insert_table = statement->is_on ? table->id : 0;
    for (const struct expression *option = statement->list; option; option = option->next) {
        int64_t number = option->value.integer;

        if (strcmp(option->text, "LOCK_TIMEOUT") == 0)
            options->lock_timeout = number;
        if (strcmp(option->text, "TEXTSIZE") == 0)
            options->text_size = number < 0 ? INT32_MAX : number == 0 ? USUAL_TEXT_SIZE : number;
        for (size_t i = 0; i < COUNT_OF(switches); i++)
            if (strcmp(option->text, switches[i].name) == 0)
                *switches[i].is_on = statement->is_on;
    }
}

void command_use(struct session *session, const struct statement *statement)
{
    if (collation_same_name(statement->text, DATABASE_NAME))
        reply_database(session);
    else
        session_fail(session, MESSAGE_UNKNOWN_DATABASE,
                     "Database '%s' does not exist. Make sure that the name is entered correctly.",
                     statement->text);
}

void command_print(struct session *session, const struct statement *statement)
{
    const char *text = evaluate_text(session, statement->expression);

    if (session_is_sound(session))
        reply_message(session, 0, 0, text);
}

void command_throw(struct session *session, const struct statement *statement)
{
    const struct expression *list = statement->list;
    int number = list ? (int)evaluate_as(session, list, TYPE_INT).integer : session->caught.number;

    if (number < (list ? MESSAGE_USER : 1))
        session_fail(session, MESSAGE_SYNTAX,
                     "THROW needs a number from 50000, or to be inside a CATCH block.");
    session_fail(session, number, "%s", list ? evaluate_text(session, list->next) : session->caught.message);
    session->least_reach = REACH_BATCH;
}

static const char *fill_in(struct session *session, const char *format, const struct expression *arguments)
{
    struct buffer text = {0};

    for (; *format; format++) {
        const char *letter = format + 1 + (strncmp(format, "%I64", strlen("%I64")) == 0 ? strlen("I64") : 0);

        if (*format == '%' && *letter && strchr("dius", *letter)) {
            buffer_append_text(&text, arguments ? evaluate_text(session, arguments) : "(null)");
            arguments = arguments ? arguments->next : NULL;
            format = letter;
        } else {
            buffer_append_byte(&text, (uint8_t)*format);
            format += *format == '%' && *letter == '%';
        }
    }
    return arena_take(&session->arena, &text);
}

/* Unlike other errors, this one ends nothing unless it is caught or fatal. */
void command_raiserror(struct session *session, const struct statement *statement)
{
    const struct expression *list = statement->list;
    const char *text = fill_in(session, evaluate_text(session, list), list->next->next->next);
    int severity = (int)evaluate_as(session, list->next, TYPE_TINYINT).integer;

    if (!session_is_sound(session))
        return;
    if (severity >= SEVERITY_FATAL || (severity > SEVERITY_INFORMATION && session->try_depth > 0)) {
        session_fail(session, MESSAGE_USER, "%s", text);
        session->error.severity = severity;
        return;
    }
    reply_message(session, MESSAGE_USER, severity, text);
    if (severity > SEVERITY_INFORMATION)
        reply_done(session, session->frame->depth ? TDS_DONE_INSIDE : TDS_DONE, DONE_ERROR, COMMAND_OTHER, 0);
}

void command_wait(struct session *session, const struct statement *statement)
{
    session_sleep(session,
                  (double)evaluate_as(session, statement->expression, TYPE_TIME).integer / TICKS_PER_SECOND);
}

void command_kill(struct session *session, const struct statement *statement)
{
    int64_t id = evaluate_as(session, statement->expression, TYPE_INT).integer;

    if (!permission_require_in_database(session, "CONTROL"))
        return;
    pthread_mutex_lock(&session->server->mutex);
    for (const struct session *other = session->server->sessions; other; other = other->next)
        if (other->id == id)
            link_shut(&other->link);
    pthread_mutex_unlock(&session->server->mutex);
}

void command_transaction(struct session *session, const struct statement *statement)
{
    if (statement->kind == STATEMENT_BEGIN)
        transaction_begin(session);
    else if (statement->kind == STATEMENT_COMMIT)
        transaction_commit(session);
    else
        transaction_rollback(session);
}

void command_execute(struct session *session, const struct statement *statement)
{
    int status = procedure_run(session, &statement->name, statement->list);

    if (!session_is_sound(session))
        return;
    if (statement->text)
        execute_assign(session, statement->text, type_of(TYPE_INT), value_integer(status));
    if (session->frame->depth == 0)
        put_integer(reply_token(session, TDS_RETURN_STATUS), (uint64_t)status, 4);
}
