/* T-SQL queries to SQLite's SQL. Every expression gets its T-SQL type here; whatever SQLite would do
 * differently goes through the functions in engine/builtin.c. Errors go to the session, and results,
 * which are never NULL, to its arena. */
#ifndef TESTSERVER_TRANSLATE_TRANSLATE_H
#define TESTSERVER_TRANSLATE_TRANSLATE_H

#include "engine/catalog.h"

/* The name of the hidden column that identifies a stored row. No identifier is empty. */
#define ROW_ID_COLUMN ""

struct typed {
    const char *sql; /* safe as an operand of a comparison */
    struct type type;
    bool is_nullable;
    const struct column *column; /* if it is no more than that */
};

struct bound_source {
    const struct table *table;
    const char *name;
    const char *prefix; /* of its columns in SQLite: "s1." */
    bool is_optional;   /* on the side of an outer join that may be missing */
    bool is_read;
};

struct scope {
    struct scope *outer;
    struct bound_source *sources;
    size_t source_count;
    const char **groups;
    size_t group_count;
    bool has_aggregate;
    const char *ungrouped; /* a column that was used outside any aggregate or group */
};

struct translator {
    struct session *session;
    struct scope *scope;
    int source_count;
    int depth;
};

/* The result's rows_sql is a SELECT in parentheses, with columns c1, c2, ... */
struct table *translate_query(struct translator *translator, const struct query *query);

/* The same, for a result that goes to the client: a clustered table comes in the order of its key. */
struct table *translate_result(struct session *session, const struct query *query);

struct typed translate_value(struct translator *translator, const struct expression *expression);
const char *translate_condition(struct translator *translator, const struct expression *expression);
struct typed translate_call(struct translator *translator, const struct expression *syntax);
struct typed translate_arithmetic(struct translator *translator, char operation, struct typed left,
                                  struct typed right);

/* For what is stored with a table: its columns appear bare, as c1, c2, ... */
struct translator translator_for_table(struct session *session, const struct table *table);

struct typed translate_column(struct bound_source *source, const struct column *column, struct arena *arena);
struct typed translate_literal(struct translator *translator, struct type type, struct value value);

/* An implicit conversion. */
struct typed translate_conversion(struct translator *translator, struct typed value, struct type type,
                                  int style);

/* What to compare, group, sort and index it by. */
const char *translate_key(struct translator *translator, struct typed value);

/* The SQL of `left` and `right`, in a common type, with `comparison` between them. */
const char *translate_comparison(struct translator *translator, struct typed left, const char *comparison,
                                 struct typed right);

/* Runs an expression now, converted to `type` unless that is TYPE_NULL, in which case its own is stored. */
struct value translate_evaluate(struct session *session, const struct expression *expression,
                                struct type *type);

#define SQL(translator, ...) arena_printf(&(translator)->session->arena, __VA_ARGS__)
#define PACKED(type) ((long long)type_pack(type))

#endif
