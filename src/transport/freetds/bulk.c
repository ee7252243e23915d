/* Rows are taken apart into their values, and db-lib puts them together again. It describes the table for
 * itself, and sends every column but those that it sees the server make. */
#include "transport/freetds/freetds.h"

#include "base/bytes.h"
#include "base/memory.h"
#include "base/text.h"
#include "transport/freetds/values.h"
#include "value/collation.h"

/* bcp_collen's two special lengths. The second is also how an empty string is given. */
#define LENGTH_OF_NULL 0
#define LENGTH_BY_TYPE (-1)

#define SMALLEST_PIECE 256 /* added to a partial row before it is tried again */

static const char code_page_query[] = "SELECT CONVERT(int, COLLATIONPROPERTY(CONVERT(nvarchar(128), "
                                      "DATABASEPROPERTYEX(DB_NAME(), 'Collation')), 'CodePage'))";

struct binding {
    const struct column *column;
    int number; /* in db-lib's description of the table */
    struct wire_layout layout;
    struct value_form form;
    unsigned trimmed_unit; /* the size of a blank, if db-lib would alter some of this column's values */
    DBINT length;          /* as last given to db-lib */
    struct cell cell;
    struct buffer spill;
    union value_room room;
};

static bool refuse(const struct column *column, const char *reason, struct error *error)
{
    struct buffer name = {0};

    text_append_printable(&name, slice_of(column->name), SIZE_MAX);
    buffer_append_byte(&name, ' ');
    column_append_type(&name, column);
    error_set(error, ERROR_USAGE, "column %s: FreeTDS %s: " FREETDS_ADVICE, buffer_text(&name), reason);
    buffer_free(&name);
    return false;
}

bool freetds_check_bulk(const struct bulk_request *request, struct error *error)
{
    size_t next = 0;

    if (request->hints & (request->hints - 1))
        return error_set(error, ERROR_USAGE, "FreeTDS can send only one bulk hint: " FREETDS_ADVICE);
    for (size_t i = 0; i < request->columns->count; i++) {
        const struct column *column = &request->columns->items[i];
        bool sent = next < request->sent_count && request->sent[next] == i;

        next += sent;
        if (sent && value_form_of(column).shape == SHAPE_UNSUPPORTED)
            return refuse(column, "cannot send this type", error);
        if (!sent && !column->generated && !column->identity)
            return refuse(column, "cannot leave a column out", error);
    }
    return true;
}

static bool read_code_page(void *context, const struct columns *columns, const struct cell *cells,
                           struct error *error)
{
    struct freetds *freetds = context;

    (void)columns, (void)error;
    if (cells[0].bytes.size == sizeof(int32_t))
        freetds->code_page = (unsigned)bytes_load(cells[0].bytes.data, sizeof(int32_t));
    return true;
}

/* db-lib declares all text in the database's collation, so the server would read any other code page wrong.
 */
static bool check_code_pages(struct freetds *freetds, const struct bulk_request *request, struct error *error)
{
    for (size_t i = 0; i < request->sent_count; i++) {
        const struct column *column = &request->columns->items[request->sent[i]];

        if (!collation_sets_code_page(column->type) && column->type != SQL_JSON)
            continue;
        if (!freetds->code_page &&
            !freetds_query(&freetds->connection, code_page_query, read_code_page, freetds, error))
            return false;
        if (freetds->code_page != (column->type == SQL_JSON ? CODE_PAGE_UTF8 : column->code_page))
            return refuse(column, "can send text only in the database's own code page", error);
    }
    return true;
}

static unsigned trimmed_unit_of(const struct column *column)
{
    if (!freetds_trims_text() || !column_is_text(column))
        return 0;
    return collation_sets_code_page(column->type) || column->type == SQL_JSON ? 1 : 2;
}

static bool bind_column(struct freetds *freetds, struct binding *binding, const struct column *column,
                        const struct columns *described, struct error *error)
{
    size_t index = 0;

    while (index < described->count && strcmp(described->items[index].name, column->name) != 0)
        index++;
    if (index == described->count)
        return refuse(column, "does not see this column", error);

    struct column actual = described->items[index];
    actual.code_page = column->code_page;
    if (!transport_check_column(column, &actual, error))
        return false;
    if (column->nullable && wire_layout_of(&actual).framing == WIRE_BARE)
        return refuse(column, "cannot ask for the default of a NOT NULL column", error);

    *binding = (struct binding){
        .column = column,
        .number = (int)index + 1,
        .layout = wire_layout_of(column),
        .form = value_form_of(column),
        .trimmed_unit = trimmed_unit_of(column),
        .length = LENGTH_BY_TYPE,
    };
    bool bound = bcp_bind(freetds->process, binding->room.bytes, 0, binding->length, NULL, 0,
                          binding->form.library_type, binding->number) &&
                 (!column->identity || bcp_control(freetds->process, BCPKEEPIDENTITY, TRUE));
    return freetds_conclude(freetds, bound, error);
}

static bool bind_columns(struct freetds *freetds, const struct bulk_request *request, struct error *error)
{
    struct columns described;
    bool bound = freetds_describe(freetds, &described, error);

    /* db-lib would send NULL for a column that the caller does not know of. */
    if (bound && described.count > request->columns->count)
        bound = error_set(error, ERROR_FAILED, "the table has gained columns: run the command again");
    freetds->bindings = memory_zeroed(request->sent_count + 1, sizeof *freetds->bindings);
    freetds->binding_count = request->sent_count;
    for (size_t i = 0; bound && i < request->sent_count; i++)
        bound = bind_column(freetds, &freetds->bindings[i], &request->columns->items[request->sent[i]],
                            &described, error);
    columns_free(&described);
    return bound;
}

void freetds_unbind(struct freetds *freetds)
{
    for (size_t i = 0; i < freetds->binding_count; i++)
        buffer_free(&freetds->bindings[i].spill);
    free(freetds->bindings);
    buffer_free(&freetds->partial_row);
    freetds->bindings = NULL;
    freetds->binding_count = 0;
    freetds->rows_sent = 0;
}

static bool describe_table(struct freetds *freetds, const char *table, struct error *error)
{
    freetds_listen(freetds);
    if (freetds_conclude(freetds, bcp_init(freetds->process, table, NULL, NULL, DB_IN), error))
        return true;
    return transport_end_format_only(&freetds->connection);
}

static bool set_hint(struct freetds *freetds, unsigned hint, struct error *error)
{
    struct buffer keyword = {0};

    transport_append_hints(&keyword, hint);
    bool set =
        !hint || bcp_options(freetds->process, BCPHINTS, (BYTE *)buffer_text(&keyword), (int)keyword.size);
    buffer_free(&keyword);
    return set || error_set(error, ERROR_USAGE, "FreeTDS does not take the bulk hint: " FREETDS_ADVICE);
}

bool freetds_bulk_begin(struct connection *connection, const struct bulk_request *request,
                        struct error *error)
{
    struct freetds *freetds = freetds_of(connection);

    freetds_unbind(freetds);
    return check_code_pages(freetds, request, error) && describe_table(freetds, request->table, error) &&
           bind_columns(freetds, request, error) && set_hint(freetds, request->hints, error);
}

/* Finds every value before db-lib gets any, since it cannot take back the start of a row. */
static bool take_row(struct freetds *freetds, struct slice *rows)
{
    struct slice rest = slice_after(*rows, sizeof(uint8_t)); /* WIRE_ROW_TOKEN */

    for (struct binding *binding = freetds->bindings; binding < freetds->bindings + freetds->binding_count;
         binding++)
        if (!wire_read_cell(binding->layout, &rest, &binding->cell, &binding->spill))
            return false;
    *rows = rest;
    return true;
}

static bool would_be_trimmed(const struct binding *binding)
{
    struct slice text = binding->cell.bytes;
    unsigned unit = binding->trimmed_unit;
    bool padded_anyway = binding->column->type == SQL_CHAR || binding->column->type == SQL_NCHAR;

    if (text.size < unit)
        return false;
    uint64_t last = bytes_load(text.data + text.size - unit, unit);
    return (last == ' ' && !padded_anyway) || (last == '\0' && text.size == unit);
}

static bool send_row(struct freetds *freetds, struct error *error)
{
    DBPROCESS *process = freetds->process;

    for (struct binding *binding = freetds->bindings; binding < freetds->bindings + freetds->binding_count;
         binding++) {
        struct slice value = binding->cell.bytes;
        DBINT length = LENGTH_BY_TYPE;

        if (binding->cell.null) {
            length = LENGTH_OF_NULL;
        } else if (binding->form.shape != SHAPE_STRING) {
            value_to_library(&binding->form, value.data, &binding->room);
        } else if (binding->trimmed_unit && would_be_trimmed(binding)) {
            return refuse(binding->column, "1.4 and later drop trailing blanks and a lone NUL", error);
        } else if (value.size > 0) {
            length = (DBINT)value.size;
            bcp_colptr(process, (BYTE *)value.data, binding->number);
        } else {
            bcp_colptr(process, binding->room.bytes, binding->number); /* still zeros */
        }
        if (length != binding->length)
            bcp_collen(process, length, binding->number);
        binding->length = length;
    }
    freetds->rows_sent++;
    return bcp_sendrow(process) == SUCCEED || freetds_conclude(freetds, false, error);
}

/* Moves from `rows` only as much as it takes to finish the row that the last write began. */
static bool finish_partial_row(struct freetds *freetds, struct slice *rows, struct error *error)
{
    struct buffer *partial = &freetds->partial_row;

    while (partial->size > 0 && rows->size > 0) {
        size_t wanted = partial->size + SMALLEST_PIECE;
        size_t piece = rows->size < wanted ? rows->size : wanted;

        buffer_append(partial, rows->data, piece);
        struct slice rest = buffer_slice(partial);
        if (take_row(freetds, &rest)) {
            *rows = slice_after(*rows, piece - rest.size);
            partial->size = 0;
            return send_row(freetds, error);
        }
        *rows = slice_after(*rows, piece);
    }
    return true;
}

bool freetds_bulk_write(struct connection *connection, struct slice rows, struct error *error)
{
    struct freetds *freetds = freetds_of(connection);

    freetds_listen(freetds);
    if (!finish_partial_row(freetds, &rows, error))
        return false;
    while (rows.size > 0 && take_row(freetds, &rows))
        if (!send_row(freetds, error))
            return false;
    buffer_append(&freetds->partial_row, rows.data, rows.size);
    return freetds_conclude(freetds, true, error);
}

bool freetds_bulk_end(struct connection *connection, uint64_t *stored, struct error *error)
{
    struct freetds *freetds = freetds_of(connection);

    if (freetds->partial_row.size > 0)
        return error_set(error, ERROR_FAILED, "a bulk insert ended in the middle of a row");
    freetds_listen(freetds);
    DBINT count = bcp_done(freetds->process);

    /* db-lib gives only the low 32 bits of the count. */
    *stored = freetds->rows_sent > INT32_MAX
                  ? freetds->rows_sent - (uint32_t)(freetds->rows_sent - (uint32_t)count)
                  : (uint32_t)count;
    return freetds_conclude(freetds, count != -1, error);
}
