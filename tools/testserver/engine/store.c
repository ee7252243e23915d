#include "engine/store.h"

#include "base/memory.h"
#include "engine/builtin.h"

#define BUSY_MILLISECONDS 60000
#define STEPS_BETWEEN_CHECKS 200000

static int is_interrupted(void *session)
{
    return !session_check_client(session);
}

bool store_open(struct session *session)
{
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;

    if (sqlite3_open_v2(session->server->store_path, &session->store, flags, NULL) != SQLITE_OK)
        return store_fail(session);
    sqlite3_busy_timeout(session->store, BUSY_MILLISECONDS);
    sqlite3_progress_handler(session->store, STEPS_BETWEEN_CHECKS, is_interrupted, session);
    builtin_register(session);
    /* Commits must outlive the process, but not the machine. */
    return store_run(session, "PRAGMA synchronous=OFF; PRAGMA cache_size=-16000");
}

bool store_fail(struct session *session)
{
    const char *reason = sqlite3_errmsg(session->store);

    if (strstr(reason, "no such table"))
        return session_fail(session, MESSAGE_INVALID_OBJECT,
                            "Invalid object name: a table that the statement needs has been dropped.");
    if (sqlite3_errcode(session->store) == SQLITE_FULL)
        return session_fail(session, MESSAGE_LOG_FULL,
                            "The transaction log for database '" DATABASE_NAME "' is full.");
    return session_fail(session, MESSAGE_SYNTAX, "The test server cannot run this statement: %s.", reason);
}

bool store_run(struct session *session, const char *format, ...)
{
    va_list arguments;

    if (!session_is_sound(session))
        return false;
    va_start(arguments, format);
    char *sql = memory_check(sqlite3_vmprintf(format, arguments));
    va_end(arguments);
    if (sqlite3_exec(session->store, sql, NULL, NULL, NULL) != SQLITE_OK)
        store_fail(session);
    sqlite3_free(sql);
    return session_is_sound(session);
}

static sqlite3_stmt *prepare(struct session *session, const char *format, va_list arguments)
{
    sqlite3_stmt *statement = NULL;

    if (!session_is_sound(session))
        return NULL;

    char *sql = memory_check(sqlite3_vmprintf(format, arguments));
    if (sqlite3_prepare_v2(session->store, sql, -1, &statement, NULL) != SQLITE_OK)
        store_fail(session);
    sqlite3_free(sql);
    return statement;
}

sqlite3_stmt *store_query(struct session *session, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    sqlite3_stmt *rows = prepare(session, format, arguments);
    va_end(arguments);
    return rows;
}

bool store_next(struct session *session, sqlite3_stmt *rows)
{
    int result = session_is_sound(session) ? sqlite3_step(rows) : SQLITE_DONE;

    return result == SQLITE_ROW || (result != SQLITE_DONE && store_fail(session));
}

static struct value first_value(struct session *session, const char *format, va_list arguments)
{
    sqlite3_stmt *rows = prepare(session, format, arguments);
    struct value value = store_next(session, rows) ? store_column_copy(session, rows, 0) : (struct value){0};

    sqlite3_finalize(rows);
    return value;
}

store_id store_integer(struct session *session, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    store_id integer = first_value(session, format, arguments).integer;
    va_end(arguments);
    return integer;
}

const char *store_text(struct session *session, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    const uint8_t *text = first_value(session, format, arguments).bytes.data;
    va_end(arguments);
    return (const char *)text;
}

struct value store_value(sqlite3_value *value)
{
    const uint8_t *bytes;

    switch (sqlite3_value_type(value)) {
    case SQLITE_INTEGER:
        return value_integer(sqlite3_value_int64(value));
    case SQLITE_FLOAT:
        return value_real(sqlite3_value_double(value));
    case SQLITE_TEXT:
        bytes = sqlite3_value_text(value);
        return value_text((struct slice){bytes, (size_t)sqlite3_value_bytes(value)});
    case SQLITE_BLOB:
        bytes = sqlite3_value_blob(value);
        return value_bytes((struct slice){bytes, (size_t)sqlite3_value_bytes(value)});
    default:
        return (struct value){0};
    }
}

struct value store_column(sqlite3_stmt *rows, int column)
{
    return store_value(sqlite3_column_value(rows, column));
}

struct value store_column_copy(struct session *session, sqlite3_stmt *rows, int column)
{
    struct value value = store_column(rows, column);

    if (value.kind >= VALUE_TEXT)
        value.bytes.data = (const uint8_t *)arena_copy(&session->arena, value.bytes);
    return value;
}

const char *store_column_text(struct session *session, sqlite3_stmt *rows, int column)
{
    return (const char *)store_column_copy(session, rows, column).bytes.data;
}

void store_bind(sqlite3_stmt *statement, int position, struct value value)
{
    const char *bytes = value.bytes.data ? (const char *)value.bytes.data : "";

    if (value.kind == VALUE_INTEGER)
        sqlite3_bind_int64(statement, position, value.integer);
    else if (value.kind == VALUE_REAL)
        sqlite3_bind_double(statement, position, value.real);
    else if (value.kind == VALUE_TEXT)
        sqlite3_bind_text64(statement, position, bytes, value.bytes.size, SQLITE_STATIC, SQLITE_UTF8);
    else if (value.kind == VALUE_BYTES)
        sqlite3_bind_blob64(statement, position, bytes, value.bytes.size, SQLITE_STATIC);
    else
        sqlite3_bind_null(statement, position);
}
