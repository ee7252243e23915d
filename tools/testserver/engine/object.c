/* Creating schemas, views, types and triggers, and dropping anything. */
#include "engine/permission.h"
#include "engine/statements.h"
#include "translate/translate.h"

static store_id schema_to_create_in(struct session *session, const struct name *name, const char *permission)
{
    store_id id = catalog_schema_id(session, name);

    if (id >= 0 && permission_require_in_database(session, permission) &&
        (id == 0 || !permission_is_held(session, "ALTER", id, 0)))
        session_fail(
            session, MESSAGE_UNKNOWN_SCHEMA,
            "The specified schema name \"%s\" either does not exist or you do not have permission to use it.",
            name->schema ? name->schema : "dbo");
    return id;
}

store_id object_create(struct session *session, const struct name *name, const char *permission,
                       const char *kind, const char *definition)
{
    return catalog_add_object(session, schema_to_create_in(session, name, permission), name->object, kind, 0,
                              definition);
}

void object_create_schema(struct session *session, const struct statement *statement)
{
    permission_require_in_database(session, "CREATE SCHEMA");
    if (store_run(session, "INSERT OR IGNORE INTO schemas(name) VALUES(%Q)", statement->text) &&
        sqlite3_changes(session->store) == 0)
        session_fail(session, MESSAGE_OBJECT_EXISTS, "There is already an object named '%s' in the database.",
                     statement->text);
    store_run(session, "REPLACE INTO permissions VALUES(%Q,'CONTROL',last_insert_rowid(),0,0)",
              session->user);
}

void object_create_view(struct session *session, const struct statement *statement)
{
    const struct table *result = translate_query(&(struct translator){.session = session}, statement->query);
    store_id id = object_create(session, &statement->name, "CREATE VIEW", "V", result->rows_sql);
    const struct expression *name = statement->list;

    store_run(session, "UPDATE objects SET other_id=%lld WHERE id=%lld", result->base_id, id);
    for (size_t i = 0; i < result->column_count; i++, name = name ? name->next : NULL) {
        struct column column = result->columns[i];

        column.name = name ? name->text : column.name;
        column.is_computed = false;
        column.default_sql = NULL;
        catalog_add_column(session, id, &column);
    }
}

void object_create_type(struct session *session, const struct statement *statement)
{
    store_id schema_id = schema_to_create_in(session, &statement->name, "CREATE TYPE");
    struct column base = catalog_resolve(session, statement->definitions);

    if (store_integer(session, "SELECT 1 FROM types WHERE schema_id=%lld AND name=%Q", schema_id,
                      statement->name.object))
        session_fail(session, MESSAGE_OBJECT_EXISTS, "The type '%s' already exists.",
                     statement->name.written);
    store_run(session, "INSERT INTO types VALUES(NULL,%lld,%Q,%lld,%d)", schema_id, statement->name.object,
              PACKED(base.type), base.is_nullable);
}

void object_create_trigger(struct session *session, const struct statement *statement)
{
    const struct table *table = table_open_to_alter(session, &statement->other);

    if (table)
        catalog_add_object(session, table->schema_id, statement->name.object, "TR", table->id,
                           statement->text);
}

static bool drop_schema_object(struct session *session, const struct name *name, const char *kind)
{
    store_id schema_id = catalog_schema_id(session, name);
    store_id id = store_integer(session, "SELECT id FROM objects WHERE id=%lld AND kind=%Q",
                                catalog_object_id(session, name), kind);

    if (!id || !permission_is_held(session, "ALTER", schema_id, 0))
        return false;
    table_require_unreferenced(session, id, name->written, MESSAGE_DROP_REFERENCED);
    catalog_drop_object(session, id);
    return true;
}

static bool drop_entry(struct session *session, const struct statement *statement, const char *table)
{
    const char *name = statement->name.object;
    const char *condition = "";

    if (statement->securable == SECURABLE_USER)
        store_run(session, "DELETE FROM permissions WHERE user=%Q", name);
    if (statement->securable == SECURABLE_TYPE)
        condition = arena_printf(&session->arena,
                                 "AND schema_id=%lld AND id NOT IN (SELECT user_type_id FROM columns)",
                                 catalog_schema_id(session, &statement->name));
    if (statement->securable == SECURABLE_SCHEMA)
        condition =
            "AND id>4 AND id NOT IN (SELECT schema_id FROM objects UNION SELECT schema_id FROM types)";
    return permission_require_in_database(session, "CONTROL") &&
           store_run(session, "DELETE FROM %s WHERE name=%Q %s", table, name, condition) &&
           sqlite3_changes(session->store) > 0;
}

void object_drop(struct session *session, const struct statement *statement)
{
    static const struct {
        const char *noun;
        const char *kind;  /* among the objects */
        const char *table; /* or else in a table of its own */
    } places[] = {
        [SECURABLE_SCHEMA] = {"schema", NULL, "schemas"}, [SECURABLE_TABLE] = {"table", "U", NULL},
        [SECURABLE_VIEW] = {"view", "V", NULL},           [SECURABLE_TRIGGER] = {"trigger", "TR", NULL},
        [SECURABLE_TYPE] = {"type", NULL, "types"},       [SECURABLE_LOGIN] = {"login", NULL, "logins"},
        [SECURABLE_USER] = {"user", NULL, "users"},
    };
    const char *kind = places[statement->securable].kind;
    bool is_dropped = kind ? drop_schema_object(session, &statement->name, kind)
                           : drop_entry(session, statement, places[statement->securable].table);

    if (!is_dropped && !statement->if_exists)
        session_fail(session, MESSAGE_CANNOT_DROP,
                     "Cannot drop the %s '%s', because it does not exist or you do not have permission.",
                     places[statement->securable].noun, statement->name.written);
}
