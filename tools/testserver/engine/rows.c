/* SELECT, INSERT, UPDATE, DELETE and TRUNCATE. */
#include "base/memory.h"
#include "data/convert.h"
#include "engine/execute.h"
#include "engine/inserter.h"
#include "engine/partition.h"
#include "engine/statements.h"
#include "translate/translate.h"

#define AS_STATEMENTS_DO (HINT_KEEP_NULLS | HINT_CHECK_CONSTRAINTS | HINT_FIRE_TRIGGERS)

/* A whole result, read before anything is changed. */
struct staged {
    struct value *values;
    size_t width;
    size_t count;
};

static struct staged stage(struct session *session, const struct table *result)
{
    sqlite3_stmt *rows = store_query(session, "SELECT * FROM %s", result->rows_sql);
    struct staged staged = {.width = result->column_count};

    for (; store_next(session, rows); staged.count++) {
        staged.values =
            memory_room_for_next(staged.values, staged.count, staged.width * sizeof *staged.values);
        for (size_t i = 0; i < staged.width; i++)
            staged.values[staged.count * staged.width + i] = store_column_copy(session, rows, (int)i);
    }
    sqlite3_finalize(rows);
    if (staged.values)
        arena_adopt(&session->arena, staged.values);
    return staged;
}

static void send_result(struct session *session, const struct table *result)
{
    sqlite3_stmt *rows = store_query(session, "SELECT * FROM %s", result->rows_sql);
    struct value *values = arena_zeroed(&session->arena, result->column_count, sizeof *values);
    const struct field_format *formats = rows ? reply_columns(session, result) : NULL;
    int64_t count = 0;

    for (; !session->options.describes_only && !session->link.is_broken && store_next(session, rows);
         count++) {
        for (size_t i = 0; i < result->column_count; i++)
            values[i] = store_column(rows, (int)i);
        reply_row(session, formats, values, result->column_count);
    }
    sqlite3_finalize(rows);
    session->row_count = count;
}

static void assign_result(struct session *session, const struct expression *targets,
                          const struct table *result)
{
    struct staged staged = stage(session, result);

    session->row_count = (int64_t)staged.count;
    for (size_t i = 0; targets && staged.count > 0 && session_is_sound(session); targets = targets->next, i++)
        if (targets->variable)
            execute_assign(session, targets->variable, result->columns[i].type,
                           staged.values[(staged.count - 1) * staged.width + i]);
        else
            session_fail(session, MESSAGE_SYNTAX,
                         "A SELECT statement that assigns a value to a variable must not be combined with "
                         "data-retrieval operations.");
}

/* `inlets` have their columns, and get their types here. */
static void insert_result(struct session *session, const struct table *table, struct inlet *inlets,
                          size_t count, const struct table *result)
{
    if (count != result->column_count)
        session_fail(session, MESSAGE_VALUE_COUNT,
                     "Column name or number of supplied values does not match table definition.");
    if (!session_is_sound(session))
        return;
    for (size_t i = 0; i < count; i++)
        inlets[i].type = result->columns[i].type;

    struct staged staged = stage(session, result);
    struct inserter *inserter = inserter_open(session, table, inlets, count, AS_STATEMENTS_DO, "INSERT");
    for (size_t i = 0; i < staged.count; i++)
        inserter_add(inserter, staged.values + i * count);
    session->row_count = inserter_close(inserter);
}

static void select_into(struct session *session, const struct name *name, const struct table *result)
{
    const struct table *table = table_create_like(session, name, result);
    struct inlet *inlets = arena_zeroed(&session->arena, result->column_count, sizeof *inlets);

    if (!table)
        return;
    for (size_t i = 0; i < table->column_count; i++)
        inlets[i].column = &table->columns[i];
    insert_result(session, table, inlets, table->column_count, result);
}

void rows_select(struct session *session, const struct statement *statement)
{
    const struct query *query = statement->query;
    const struct table *result = translate_result(session, query);

    if (query->into.object)
        select_into(session, &query->into, result);
    else if (query->columns->variable)
        assign_result(session, query->columns, result);
    else
        send_result(session, result);
}

static bool is_writable(const struct column *column)
{
    return !column->is_computed && column->type.id != TYPE_ROWVERSION;
}

static size_t choose_inlets(struct session *session, const struct statement *statement,
                            const struct target *target, struct inlet *inlets)
{
    size_t count = 0;

    for (const struct expression *name = statement->list; name; name = name->next) {
        const struct column *column = inlets[count++].column = target_column(session, target, name->text);

        if (column && column->is_identity && session->options.identity_insert_table != target->stored->id)
            session_fail(session, MESSAGE_IDENTITY_INSERT_OFF,
                         "Cannot insert explicit value for identity column in table '%s' when "
                         "IDENTITY_INSERT is set to OFF.",
                         target->stored->name);
    }
    for (size_t i = 0; !statement->list && statement->query && i < target->named->column_count; i++)
        if (is_writable(&target->named->columns[i]) && !target->named->columns[i].is_identity)
            inlets[count++].column = target_column(session, target, target->named->columns[i].name);
    return count;
}

static struct value evaluate_for(struct session *session, const struct expression *expression,
                                 const struct column *column, struct type *type)
{
    struct value value = {0};

    *type = type_of(TYPE_NULL);
    if (expression->kind == EXPRESSION_LITERAL) {
        *type = expression->type;
        return expression->value;
    }
    if (expression->kind != EXPRESSION_DEFAULT)
        return translate_evaluate(session, expression, type);

    sqlite3_stmt *rows =
        store_query(session, "SELECT %s", column->default_sql ? column->default_sql : "NULL");
    if (store_next(session, rows))
        value = store_column_copy(session, rows, 0);
    sqlite3_finalize(rows);
    *type = column->type;
    return value;
}

/* Each row of VALUES has types of its own, so the inlets' types change from row to row. */
static void insert_values(struct session *session, const struct table *table, struct inlet *inlets,
                          size_t count, const struct query *row)
{
    struct inserter *inserter = inserter_open(session, table, inlets, count, AS_STATEMENTS_DO, "INSERT");
    struct value *values = arena_zeroed(&session->arena, count, sizeof *values);

    for (; row; row = row->next) {
        const struct expression *item = row->columns;

        if (expression_count(item) != count)
            session_fail(session, MESSAGE_VALUE_COUNT,
                         "Column name or number of supplied values does not match table definition.");
        for (size_t i = 0; item && session_is_sound(session); item = item->next, i++) {
            values[i] = evaluate_for(session, item, inlets[i].column, &inlets[i].type);
            if (session_is_sound(session))
                convert_check(inlets[i].type, inlets[i].column->type, false, &session->error);
        }
        inserter_add(inserter, values);
    }
    session->row_count = inserter_close(inserter);
}

void rows_insert(struct session *session, const struct statement *statement)
{
    struct target target;

    if (!target_open(session, &statement->name, "INSERT", &target))
        return;

    struct inlet *inlets = arena_zeroed(
        &session->arena, target.named->column_count + expression_count(statement->list), sizeof *inlets);
    size_t count = choose_inlets(session, statement, &target, inlets);
    if (!session_is_sound(session))
        return;
    if (statement->query && !statement->is_on)
        insert_result(session, target.stored, inlets, count, translate_result(session, statement->query));
    else
        insert_values(session, target.stored, inlets, count,
                      statement->query ? statement->query : &(struct query){0});
}

/* The rows that an UPDATE or DELETE picks, as a query whose first column is the row's id. */
struct selection {
    struct query query;
    struct source own_source;
    struct expression row_id;
    struct target target;
};

static bool open_selection(struct session *session, const struct statement *statement, const char *permission,
                           struct selection *selection)
{
    const struct name *name = &statement->name;
    const struct source *source = statement->query->sources;

    while (source &&
           (source->query ||
            !collation_same_name(source->alias ? source->alias : source->name.object, name->object)))
        source = source->next;
    selection->query = *statement->query;
    selection->own_source = (struct source){.name = *name, .next = statement->query->sources};
    selection->row_id =
        (struct expression){.kind = EXPRESSION_COLUMN, .text = ROW_ID_COLUMN, .qualifier = name->object};
    selection->query.columns = &selection->row_id;
    if (!source)
        source = selection->query.sources = &selection->own_source;
    return target_open(session, &source->name, permission, &selection->target) &&
           (selection->target.named->is_stored ||
            session_fail(session, MESSAGE_VIEW_NOT_UPDATABLE,
                         "The test server changes rows through a view only by inserting."));
}

/* Removes the staged rows from the table. A row that a join repeated has its id set to NULL. */
static int64_t remove_staged(struct session *session, const struct table *table, const struct staged *staged)
{
    sqlite3_stmt *removal = store_query(session, "DELETE FROM t%lld WHERE rowid=?1", table->id);
    int64_t count = 0;

    for (size_t i = 0; i < staged->count && session_is_sound(session); i++) {
        struct value *id = &staged->values[i * staged->width];

        store_bind(removal, 1, *id);
        store_next(session, removal);
        sqlite3_reset(removal);
        if (sqlite3_changes(session->store) == 0)
            id->kind = VALUE_NULL;
        count += id->kind != VALUE_NULL;
    }
    sqlite3_finalize(removal);
    return count;
}

static void check_children(struct session *session, const struct table *table, const char *verb)
{
    constraints_check(
        session, arena_printf(&session->arena, "other_id=%lld AND NOT is_not_trusted", table->id), 0, verb);
}

void rows_delete(struct session *session, const struct statement *statement)
{
    struct selection selection;

    if (!open_selection(session, statement, "DELETE", &selection))
        return;

    const struct table *table = selection.target.stored;
    struct staged staged =
        stage(session, translate_query(&(struct translator){.session = session}, &selection.query));
    session->row_count = remove_staged(session, table, &staged);
    check_children(session, table, "DELETE");
    if (!selection.query.where && !selection.query.top &&
        store_run(session, "UPDATE objects SET discarded=0 WHERE id=%lld", table->id))
        session->row_count += table->discarded;
}

/* Appends each writable column's new value to the selection, and returns how many there are. */
static size_t select_new_values(struct session *session, const struct statement *statement,
                                struct selection *selection, struct inlet *inlets)
{
    const struct table *table = selection->target.stored;
    struct expression *values = arena_zeroed(&session->arena, table->column_count, sizeof *values);
    struct expression *last = &selection->row_id;
    size_t count = 0;

    for (size_t i = 0; i < table->column_count; i++)
        values[i] = (struct expression){
            .kind = EXPRESSION_COLUMN, .text = table->columns[i].name, .qualifier = last->qualifier};
    for (const struct expression *assigned = statement->list; assigned; assigned = assigned->next) {
        const struct column *column = target_column(session, &selection->target, assigned->alias);

        if (column && column->is_identity)
            session_fail(session, MESSAGE_COLUMN_READ_ONLY, "Cannot update identity column '%s'.",
                         column->name);
        if (column)
            values[column->id - 1] = *assigned;
    }
    for (size_t i = 0; i < table->column_count; i++)
        if (is_writable(&table->columns[i])) {
            inlets[count++].column = &table->columns[i];
            last = last->next = &values[i];
        }
    last->next = NULL;
    return count;
}

/* An update takes the rows out and puts the new ones in, so that keys are checked only against the outcome.
 */
void rows_update(struct session *session, const struct statement *statement)
{
    struct selection selection;

    if (!open_selection(session, statement, "UPDATE", &selection))
        return;

    const struct table *table = selection.target.stored;
    struct inlet *inlets = arena_zeroed(&session->arena, table->column_count, sizeof *inlets);
    size_t count = select_new_values(session, statement, &selection, inlets);
    const struct table *result = translate_query(&(struct translator){.session = session}, &selection.query);
    struct staged staged = stage(session, result);

    for (size_t i = 0; i < count; i++)
        inlets[i].type = result->columns[i + 1].type;
    remove_staged(session, table, &staged);

    struct inserter *inserter =
        inserter_open(session, table, inlets, count, HINT_KEEP_NULLS | HINT_CHECK_CONSTRAINTS, "UPDATE");
    for (size_t i = 0; i < staged.count; i++)
        if (staged.values[i * staged.width].kind != VALUE_NULL)
            inserter_add(inserter, staged.values + i * staged.width + 1);
    session->row_count = inserter_close(inserter);
    check_children(session, table, "UPDATE");
}

void rows_truncate(struct session *session, const struct statement *statement)
{
    const struct table *table = table_open_to_alter(session, &statement->name);

    if (!table)
        return;
    table_require_unreferenced(session, table->id, statement->name.written, MESSAGE_TRUNCATE_REFERENCED);
    if (statement->list)
        partition_truncate(session, table, statement->list);
    else
        store_run(
            session,
            "DELETE FROM t%lld; UPDATE objects SET discarded=0, identity_last=identity_seed-identity_step "
            "WHERE id=%lld",
            table->id, table->id);
}
