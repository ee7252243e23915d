/* The built-in functions that tell of the server, the session and the catalog. */
#include "base/memory.h"
#include "engine/builtin.h"
#include "engine/partition.h"
#include "engine/permission.h"

#define TEXT_POINTER_LENGTH 16
#define MANAGED_INSTANCE_EDITION 8

struct property {
    const char *name;
    struct value value;
};

static struct value text(const char *content)
{
    return value_text(slice_of(content));
}

static struct value look_up(const struct property *properties, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (collation_same_name(properties[i].name, name))
            return properties[i].value;
    return (struct value){0};
}

static struct value as_variant(struct builtin_call *call, struct value value)
{
    if (value.kind == VALUE_NULL)
        return value;
    field_write_variant(value.kind == VALUE_TEXT ? type_sysname() : type_of(TYPE_INT), value, &call->scratch);
    return value_bytes(buffer_slice(&call->scratch));
}

static struct value session_value(struct builtin_call *call)
{
    const struct session *session = call->session;
    const struct property properties[] = {
        {"id", value_integer(session->id)},
        {"login", text(session->login)},
        {"user", text(session->user)},
        {"host", text(session->host)},
        {"program", text(session->program)},
        {"transaction depth", value_integer(session->transaction.depth)},
        {"transaction state",
         value_integer(session->transaction.is_doomed ? -1 : session->transaction.depth > 0)},
        {"caught number", value_integer(session->caught.number)},
        {"caught severity", value_integer(session->caught.severity)},
        {"caught message", text(session->caught.message)},
        {"identity", session->last_identity},
        {"row count", value_integer(session->row_count)},
        {"error", value_integer(session->last_error)},
        {"lock timeout", value_integer(session->options.lock_timeout)},
        {"log rate", value_integer((int64_t)session->server->settings.log_rate)},
        {"text size", value_integer(session->options.text_size)},
    };

    return look_up(properties, COUNT_OF(properties), builtin_text(call, 0));
}

static struct value server_property(struct builtin_call *call)
{
    const struct property properties[] = {
        {"ServerName", text(SERVER_NAME)},
        {"MachineName", text(SERVER_NAME)},
        {"Edition", text("SQL Azure")},
        {"EngineEdition", value_integer(MANAGED_INSTANCE_EDITION)},
        {"ProductVersion", text("16.0.1000.6")},
        {"ProductMajorVersion", text("16")},
        {"Collation", text("SQL_Latin1_General_CP1_CI_AS")},
        {"Recovery", text("FULL")},
        {"Updateability", text("READ_WRITE")},
    };

    return as_variant(call, look_up(properties, COUNT_OF(properties), builtin_text(call, 0)));
}

static struct value collation_property(struct builtin_call *call)
{
    uint16_t collation = collation_named(builtin_text(call, 0));
    const struct property code_page = {"CodePage", value_integer(collation_code_page(collation))};

    return as_variant(call, look_up(&code_page, collation != 0, builtin_text(call, 1)));
}

static struct value type_property(struct builtin_call *call)
{
    struct type type = builtin_type(call, 0);
    bool has_collation = type.collation && type.id < TYPE_XML;

    collation_append_name(type.collation, &call->scratch);

    const struct property properties[] = {
        {"system id", value_integer(type_traits[type.id].system_id)},
        {"length", value_integer(type_is_legacy_large(type) ? TEXT_POINTER_LENGTH : type.length)},
        {"precision", value_integer(type.precision)},
        {"scale", value_integer(type.scale)},
        {"collation", has_collation ? value_text(buffer_slice(&call->scratch)) : (struct value){0}},
        {"is assembly", value_integer(type_is_assembly(type))},
    };
    return look_up(properties, COUNT_OF(properties), builtin_text(call, 1));
}

static struct value object_id(struct builtin_call *call)
{
    struct session *session = call->session;
    size_t mark = session->arena.count;
    struct name name;
    store_id id = 0;

    /* A temporary table is found only through tempdb. */
    if (parse_name_text(builtin_text(call, 0), &session->arena, &name) &&
        (name.object[0] != '#' || name.database))
        id = catalog_object_id(session, &name);
    arena_release(&session->arena, mark);
    return id ? value_integer(id) : (struct value){0};
}

/* (securable, its class, permission) */
static struct value has_permission(struct builtin_call *call)
{
    struct session *session = call->session;
    const char *class = builtin_text(call, 1);
    store_id schema = 0;
    store_id object = 0;
    struct name name;

    if (collation_same_name(class, "OBJECT")) {
        object = object_id(call).integer;
        schema = store_integer(session, "SELECT schema_id FROM objects WHERE id=%lld", object);
    } else if (collation_same_name(class, "SCHEMA")) {
        if (parse_name_text(builtin_text(call, 0), &session->arena, &name))
            schema = catalog_schema_id(session, &(struct name){.schema = name.object, .object = ""});
    } else if (!*class || collation_same_name(class, "DATABASE")) {
        return value_integer(permission_is_held(session, builtin_text(call, 2), 0, 0));
    } else {
        return (struct value){0};
    }
    return value_integer(schema && permission_is_held(session, builtin_text(call, 2), schema, object));
}

/* (table, partition) */
static struct value stored_rows(struct builtin_call *call)
{
    store_id table = call->arguments[0].integer;

    return value_integer(store_integer(call->session, "SELECT count(*) FROM t%lld WHERE %s=%lld", table,
                                       partition_of_row(call->session, table),
                                       (store_id)call->arguments[1].integer));
}

static struct value json_text(struct builtin_call *call, const json_t *rows)
{
    char *dump = memory_check(json_dumps(rows, JSON_COMPACT));

    buffer_append_text(&call->scratch, dump);
    free(dump);
    return value_text(buffer_slice(&call->scratch));
}

static const char *wait_type(const struct session *session)
{
    if (!lock_blocker(session))
        return session->is_governed ? "INSTANCE_LOG_RATE_GOVERNOR" : NULL;
    return session->locks.wanted->mode == LOCK_SHARED ? "LCK_M_S" : "LCK_M_X";
}

static struct value sessions_json(struct builtin_call *call)
{
    struct server *server = call->session->server;
    json_t *rows = json_array();

    pthread_mutex_lock(&server->mutex);
    for (struct session *session = server->sessions; session; session = session->next)
        if (session->login)
            json_array_append_new(rows, json_pack("[isssbis?]", session->id, session->login, session->host,
                                                  session->program, atomic_load(&session->is_busy),
                                                  lock_blocker(session), wait_type(session)));
    pthread_mutex_unlock(&server->mutex);

    struct value value = json_text(call, rows);
    json_decref(rows);
    return value;
}

static struct value journal_json(struct builtin_call *call)
{
    struct server *server = call->session->server;

    pthread_mutex_lock(&server->mutex);
    struct value value = json_text(call, server->journals[call->arguments[0].integer]);
    pthread_mutex_unlock(&server->mutex);
    return value;
}

const struct builtin builtin_properties[] = {
    {"session_value", 1, false, session_value},
    {"server_property", 1, true, server_property},
    {"collation_property", 2, true, collation_property},
    {"type_property", 2, true, type_property},
    {"object_id", 1, true, object_id},
    {"has_permission", 3, false, has_permission},
    {"stored_rows", 2, false, stored_rows},
    {"sessions_json", 0, false, sessions_json},
    {"journal_json", 1, false, journal_json},
    {0},
};
