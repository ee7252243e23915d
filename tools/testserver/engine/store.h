/* The session's SQLite connection. Formats are sqlite3_mprintf's, with %Q for text. Errors go to the session.
 */
#ifndef TESTSERVER_ENGINE_STORE_H
#define TESTSERVER_ENGINE_STORE_H

#include "engine/session.h"

/* A long long, as %lld wants. */
typedef sqlite3_int64 store_id;

bool store_open(struct session *session);

bool store_run(struct session *session, const char *format, ...);

/* The first value of the first row; 0 or NULL if there is none. Text lives in the session's arena. */
store_id store_integer(struct session *session, const char *format, ...);
const char *store_text(struct session *session, const char *format, ...);

/* NULL after an error, which store_next accepts. The caller finalizes the statement. */
sqlite3_stmt *store_query(struct session *session, const char *format, ...);
bool store_next(struct session *session, sqlite3_stmt *rows);

/* Turns SQLite's last error into the session's. Returns false. */
bool store_fail(struct session *session);

struct value store_value(sqlite3_value *value);

/* Valid until the next row. */
struct value store_column(sqlite3_stmt *rows, int column);

/* These live in the session's arena. The text of NULL is NULL. */
struct value store_column_copy(struct session *session, sqlite3_stmt *rows, int column);
const char *store_column_text(struct session *session, sqlite3_stmt *rows, int column);

/* The bytes must stay until the statement has run. */
void store_bind(sqlite3_stmt *statement, int position, struct value value);

#endif
