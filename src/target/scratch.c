#include "target/scratch.h"

#include "base/digest.h"
#include "base/memory.h"
#include "base/sql.h"
#include "target/query.h"

#define NAME_DIGITS 16

char *scratch_name(const struct table *table, struct error *error)
{
    struct table_name name;

    if (!table_name_parse(table->quoted, &name, error))
        return NULL;

    char *own = memory_printf("parbcp_bench_%.*s", NAME_DIGITS, digest_of(slice_of(table->quoted)).hex);
    char *quoted = table_name_quote(name.schema, own);
    free(own);
    table_name_free(&name);
    return quoted;
}

bool scratch_claim(struct connection *connection, const char *name, struct error *error)
{
    struct answer answer = {0};
    bool asked =
        query_run(connection, &answer, error,
                  "DECLARE @lock int; EXEC @lock = sp_getapplock @Resource = $S, @LockMode = 'Exclusive',"
                  " @LockOwner = 'Session', @LockTimeout = 0; SELECT @lock",
                  name);
    bool claimed = answer_integer(&answer, 0, 0) >= 0;

    answer_free(&answer);
    return asked &&
           (claimed || error_set(error, ERROR_FAILED,
                                 "another parbcp bench is measuring this table; wait for it to end"));
}

/* Any value of the type does in place of a default, whose definition the login may not see. */
static const char *some_value_of(const struct column *column)
{
    if (column->nullable)
        return "NULL";
    if (column->type == SQL_UNIQUEIDENTIFIER)
        return "NEWID()";
    if (column->type >= SQL_DATE && column->type <= SQL_DATETIME)
        return "SYSUTCDATETIME()";
    return column_is_text(column) ? "'0'" : column_is_binary(column) ? "0x00" : "0";
}

/* A generated column only keeps its place, which files may have a field for. */
static void append_column(struct buffer *sql, const struct column *column)
{
    if (column->generated) {
        sql_append_name(sql, column->name);
        buffer_append_text(sql, " AS CAST(NULL AS int)");
        return;
    }
    table_append_column(sql, column);
    if (column->identity)
        buffer_append_text(sql, " IDENTITY");
    if (column->has_default)
        buffer_printf(sql, " DEFAULT %s", some_value_of(column));
}

static void append_compression(struct buffer *sql, const char *compression)
{
    if (compression)
        buffer_printf(sql, " WITH (DATA_COMPRESSION = %s)", compression);
}

static bool has_key(const struct index *index, size_t column)
{
    for (size_t i = 0; i < index->key_count; i++) {
        if (index->keys[i].column == column)
            return true;
    }
    return false;
}

/* An index is unique only where the copy's rows are as distinct as the table's would be, and where the
 * server lets it lie on the table's partitions. */
static bool stays_unique(const struct table *table, const struct index *index)
{
    const struct partitioning *partitioning = &table->structure.partitioning;

    for (size_t i = 0; i < index->key_count; i++) {
        if (table->columns.items[index->keys[i].column].has_default)
            return false;
    }
    return index->unique && !index->filtered &&
           (partitioning->count == 0 || has_key(index, partitioning->column));
}

static bool can_be_copied(const struct table *table, const struct index *index)
{
    for (size_t i = 0; i < index->key_count; i++) {
        if (table->columns.items[index->keys[i].column].generated)
            return false;
    }
    return index->key_count > 0 || (index->clustered && index->columnstore);
}

static void append_index(struct buffer *sql, const struct table *table, const char *name, size_t number)
{
    const struct index *index = &table->structure.indexes[number];

    buffer_printf(sql, ";\nCREATE %s%sCLUSTERED %sINDEX index_%zu ON %s",
                  stays_unique(table, index) ? "UNIQUE " : "", index->clustered ? "" : "NON",
                  index->columnstore ? "COLUMNSTORE " : "", number, name);
    for (size_t i = 0; i < index->key_count; i++) {
        buffer_append_text(sql, i == 0 ? " (" : ", ");
        sql_append_name(sql, table->columns.items[index->keys[i].column].name);
        buffer_printf(sql, "%s%s", index->keys[i].descending ? " DESC" : "",
                      i + 1 == index->key_count ? ")" : "");
    }
    append_compression(sql, index->compression);
}

static void append_table(struct buffer *sql, const struct table *table, const char *name)
{
    const struct partitioning *partitioning = &table->structure.partitioning;

    query_append(sql, "CREATE TABLE $Q (", name);
    for (size_t i = 0; i < table->columns.count; i++) {
        buffer_append_text(sql, i ? ", " : "");
        append_column(sql, &table->columns.items[i]);
    }
    buffer_append_byte(sql, ')');
    if (partitioning->count > 0 && !table->columns.items[partitioning->column].generated) {
        buffer_append_text(sql, " ON ");
        sql_append_name(sql, partitioning->scheme);
        buffer_append_text(sql, " (");
        sql_append_name(sql, table->columns.items[partitioning->column].name);
        buffer_append_byte(sql, ')');
    }
    append_compression(sql, table->structure.heap_compression);
}

bool scratch_create(struct connection *connection, const struct table *table, const char *name,
                    struct error *error)
{
    const struct structure *structure = &table->structure;
    struct buffer sql = {0};

    append_table(&sql, table, name);
    for (size_t i = 0; i < structure->index_count; i++) {
        if (can_be_copied(table, &structure->indexes[i]))
            append_index(&sql, table, name, i);
    }
    if (!structure->escalates_locks)
        query_append(&sql, ";\nALTER TABLE $Q SET (LOCK_ESCALATION = DISABLE)", name);
    if (structure->locks_on_bulk_load)
        query_append(&sql, ";\nEXEC sp_tableoption $S, 'table lock on bulk load', 1", name);

    bool created =
        scratch_drop(connection, name, error) && query_run(connection, NULL, error, "$Q", buffer_text(&sql));
    buffer_free(&sql);
    return created;
}

bool scratch_empty(struct connection *connection, const char *name, struct error *error)
{
    return query_run(connection, NULL, error, "TRUNCATE TABLE $Q", name);
}

bool scratch_drop(struct connection *connection, const char *name, struct error *error)
{
    return query_run(connection, NULL, error, "DROP TABLE IF EXISTS $Q", name);
}
