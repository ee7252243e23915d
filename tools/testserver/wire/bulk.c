#include "wire/bulk.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "data/convert.h"
#include "engine/execute.h"
#include "engine/inserter.h"
#include "engine/permission.h"
#include "engine/simulation.h"
#include "engine/table_lock.h"
#include "engine/transaction.h"

#define WINDOW_SIZE (64 * KIB)
#define SHORT_DONE_SIZE 8 /* SqlClient's, with a 4-byte count */
#define ROWS_BETWEEN_CHECKS 4096

struct load {
    struct session *session;
    const struct statement *statement;
    struct target target;
    size_t column_count;
    struct inlet *inlets; /* with the statement's types, and after COLMETADATA with the wire's */
    struct field_format *formats;
    struct fault fault;
    struct bulk_lock lock;
    int64_t copies; /* of each row in the log: one for the table, and one for each nonclustered index */

    bool has_metadata;
    int spool; /* -1 when rows are discarded */
    size_t spooled;
    int64_t rows;
    int64_t bytes;
};

static void check_may_bypass(struct load *load)
{
    struct session *session = load->session;
    const struct table *table = load->target.stored;
    unsigned hints = load->statement->hints;

    if (!permission_is_held(session, "ALTER", table->schema_id, table->id) &&
        store_integer(session,
                      "SELECT 1 FROM objects WHERE parent_id=%lld AND NOT is_disabled AND (kind IN ('C','F') "
                      "AND %d OR kind='TR' AND %d)",
                      table->id, !(hints & HINT_CHECK_CONSTRAINTS), !(hints & HINT_FIRE_TRIGGERS)))
        session_fail(session, MESSAGE_BULK_NEEDS_ALTER,
                     "Bulk copy failed. User does not have ALTER TABLE permission on table '%s'. ALTER TABLE "
                     "permission is required on the target table of a bulk"
                     " copy operation if the table has triggers or check constraints, but 'FIRE_TRIGGERS' or "
                     "'CHECK_CONSTRAINTS' bulk hints are not specified.",
                     table->name);
}

static bool plan_load(struct load *load)
{
    struct session *session = load->session;
    const struct definition *definition = load->statement->definitions;

    if (!target_open(session, &load->statement->name, "INSERT", &load->target))
        return false;
    for (const struct definition *counted = definition; counted; counted = counted->next)
        load->column_count++;
    load->inlets = arena_zeroed(&session->arena, load->column_count, sizeof *load->inlets);
    load->formats = arena_zeroed(&session->arena, load->column_count, sizeof *load->formats);
    for (struct inlet *inlet = load->inlets; definition; definition = definition->next, inlet++) {
        *inlet = (struct inlet){target_column(session, &load->target, definition->name),
                                catalog_resolve(session, definition).type};
        if (!inlet->column || !session_is_sound(session) ||
            !convert_check(inlet->type, inlet->column->type, false, &session->error))
            return false;
        if (inlet->column->is_identity)
            permission_require(session, "ALTER", load->target.stored);
    }
    check_may_bypass(load);
    return session_is_sound(session);
}

void bulk_announce(struct session *session, const struct statement *statement)
{
    if (plan_load(&(struct load){.session = session, .statement = statement}))
        session->bulk = statement;
}

static bool is_as_declared(struct type sent, struct type declared)
{
    if (declared.id == TYPE_XML || declared.id == TYPE_JSON)
        return sent.length == LENGTH_MAX &&
               (sent.id == TYPE_NVARCHAR || (sent.id == TYPE_VARCHAR && declared.id == TYPE_JSON));
    if (type_family(declared) == FAMILY_DECIMAL)
        return type_family(sent) == FAMILY_DECIMAL && sent.precision == declared.precision &&
               sent.scale == declared.scale;
    return sent.id == declared.id && sent.scale == declared.scale &&
           (sent.length == LENGTH_MAX) == (declared.length == LENGTH_MAX);
}

/* False if the column does not agree with the statement and the table. */
static bool read_column(struct load *load, size_t position, struct cursor *cursor)
{
    struct field_format *format = &load->formats[position];
    const struct inlet *inlet = &load->inlets[position];

    cursor_take(cursor, 4); /* user type */

    bool is_nullable = cursor_integer(cursor, 2) & FLAG_NULLABLE;
    if (!field_read_format(cursor, true, format))
        return false;
    cursor_take(cursor, cursor_integer(cursor, 1) * 2); /* name */
    if (!format->type.collation)
        format->type.collation = inlet->type.collation;
    if (type_has_length(inlet->type) && inlet->type.length != LENGTH_MAX)
        format->most_size = MIN(format->most_size, (size_t)inlet->type.length);
    return is_nullable == inlet->column->is_nullable && is_as_declared(format->type, inlet->type);
}

/* Leaves the cursor where it was if the metadata has not all arrived. */
static void read_metadata(struct load *load, struct cursor *cursor)
{
    struct cursor moved = *cursor;
    bool has_token = cursor_integer(&moved, 1) == TDS_COLUMNS;
    bool agrees = cursor_integer(&moved, 2) == load->column_count;
    size_t position = 0;

    while (agrees && position < load->column_count)
        agrees = read_column(load, position++, &moved);
    if (!has_token)
        session_fail(load->session, MESSAGE_BULK_NO_METADATA, "COLMETADATA must be present when using bcp.");
    if (moved.overran)
        return;
    if (!agrees)
        session_fail(load->session, MESSAGE_BULK_TYPE, "Invalid column type from bcp client for colid %zu.",
                     MAX(position, 1));
    load->has_metadata = true;
    *cursor = moved;
}

static void refuse_value(struct load *load, enum field_status status, size_t position)
{
    struct session *session = load->session;

    if (status == FIELD_BAD_LENGTH)
        session_fail(session, MESSAGE_BULK_LENGTH,
                     "Received an invalid column length from the bcp client for colid %zu.", position + 1);
    else if (status == FIELD_ODD_LENGTH)
        session_fail(session, MESSAGE_BULK_ODD_LENGTH,
                     "Unicode data is odd byte size for column %zu. Should be even byte size.", position + 1);
    else if (status == FIELD_BAD_CHUNKS)
        session_fail(session, MESSAGE_BULK_CHUNKS,
                     "Received an invalid length for chunked LOB data for colid %zu.", position + 1);
    else if (status == FIELD_BAD_VALUE)
        session_fail(session, MESSAGE_BULK_VALUE, "Invalid column value from bcp client for colid %zu.",
                     position + 1);
}

static void spool_rows(struct load *load, struct slice rows)
{
    while (load->spool >= 0 && rows.size > 0) {
        ssize_t count = write(load->spool, rows.data, rows.size);

        if (count < 0) {
            session_fail(load->session, MESSAGE_LOG_FULL, "The test server cannot spool the rows: %m.");
            return;
        }
        load->spooled += (size_t)count;
        rows = slice_after(rows, (size_t)count);
    }
}

/* Checks and spools the whole rows in the window, and leaves the rest in it. */
static void walk_rows(struct load *load, struct buffer *window)
{
    struct cursor cursor = {buffer_slice(window), false};
    enum field_status status = FIELD_PRESENT;
    size_t position = 0;

    if (!load->has_metadata)
        read_metadata(load, &cursor);
    if (!load->has_metadata || !session_is_sound(load->session))
        return;

    struct slice rows = cursor.rest;
    while (cursor.rest.size > 0 && cursor.rest.data[0] == TDS_ROW) {
        struct cursor row = {slice_after(cursor.rest, 1), false};

        if ((status = field_skip_row(load->formats, load->column_count, &row, &position)) != FIELD_PRESENT)
            break;
        cursor = row;
        load->rows++;
    }
    refuse_value(load, status, position);
    rows.size -= cursor.rest.size;
    spool_rows(load, rows);
    memmove(window->data, cursor.rest.data, cursor.rest.size);
    window->size = cursor.rest.size;
}

/* What is left after the rows must be a DONE token, or with FreeTDS nothing. */
static void check_ending(struct load *load, struct slice rest, bool is_last)
{
    bool is_done = rest.size > 0 && rest.data[0] == TDS_DONE;
    bool may_go_on = !load->has_metadata || rest.size == 0 || rest.data[0] == TDS_ROW ||
                     (is_done && rest.size <= 1 + DONE_SIZE);
    bool may_end =
        load->has_metadata &&
        (rest.size == 0 || (is_done && (rest.size == 1 + DONE_SIZE || rest.size == 1 + SHORT_DONE_SIZE)));

    if (is_last ? !may_end : !may_go_on)
        session_fail(load->session, MESSAGE_BULK_ENDS_EARLY,
                     "While reading current row from host, a premature end-of-message was encountered--an "
                     "incoming data stream was interrupted"
                     " when the server expected to see more data. The host program may have terminated.");
}

static bool is_abandoned(const struct link *link)
{
    return (link->status & STATUS_IGNORE) != 0;
}

/* Reads to the end of the message, even after an error. */
static void receive_rows(struct load *load, struct buffer *window)
{
    struct session *session = load->session;
    struct link *link = &session->link;
    size_t walk_at = 0;
    int64_t paced = 0;

    for (load->bytes = (int64_t)window->size;;) {
        if (load->fault.action == ACTION_CUT && load->fault.bytes >= 0 && load->bytes >= load->fault.bytes)
            session_cut(session);
        if (!session_is_sound(session) || is_abandoned(link)) {
            window->size = 0;
        } else if (window->size >= walk_at || !link->is_inside_message) {
            walk_rows(load, window);
            table_lock_escalate(session, &load->lock, load->rows);
            check_ending(load, buffer_slice(window), !link->is_inside_message);
            walk_at = MAX(WINDOW_SIZE,
                          2 * window->size); /* so that a huge row is not walked again for each packet */
        }
        simulation_take_bytes(session, (size_t)(load->bytes - paced), load->copies, !link->is_inside_message);
        paced = load->bytes;
        if (!link->is_inside_message)
            return;

        size_t before = window->size;
        if (!link_read_packet(link, window)) {
            session->error.kind = ERROR_CONNECTION;
            return;
        }
        load->bytes += (int64_t)(window->size - before);
    }
}

static void insert_rows(struct load *load, struct inserter *inserter, struct cursor rows)
{
    struct session *session = load->session;
    struct value *values = arena_zeroed(&session->arena, load->column_count, sizeof *values);
    struct buffer *scratch = arena_zeroed(&session->arena, load->column_count, sizeof *scratch);
    struct slice bytes;

    for (int64_t row = 1; row <= load->rows && (row % ROWS_BETWEEN_CHECKS || session_check_client(session));
         row++) {
        cursor_take(&rows, 1);
        for (size_t i = 0; i < load->column_count; i++)
            values[i] = field_take(&load->formats[i], &rows, &bytes) == FIELD_PRESENT
                            ? field_decode(&load->formats[i], bytes, &scratch[i])
                            : (struct value){0};
        if (!inserter_add(inserter, values))
            break;
    }
    for (size_t i = 0; i < load->column_count; i++)
        buffer_free(&scratch[i]);
}

static int64_t store_rows(struct load *load)
{
    struct session *session = load->session;
    size_t mapped = load->spooled + 1;
    void *rows = mmap(NULL, mapped, PROT_READ, MAP_PRIVATE, load->spool, 0);

    if (rows == MAP_FAILED) // NOLINT(performance-no-int-to-ptr): the C library's macro
        return session_fail(session, MESSAGE_LOG_FULL,
                            "The test server cannot read the rows that it spooled: %m.");
    for (size_t i = 0; i < load->column_count; i++)
        load->inlets[i].type = load->formats[i].type;

    struct inserter *inserter = inserter_open(session, load->target.stored, load->inlets, load->column_count,
                                              load->statement->hints, "INSERT");
    insert_rows(load, inserter, (struct cursor){{rows, load->spooled}, false});
    munmap(rows, mapped);
    if (load->statement->list)
        inserter_check_order(inserter, load->statement->list);
    return inserter_close(inserter);
}

static int64_t apply_rows(struct load *load)
{
    struct session *session = load->session;

    if (load->spool < 0) {
        transaction_discard_rows(session, load->target.stored->id, load->rows);
        return load->rows;
    }

    struct change change = transaction_open_change(session);
    int64_t stored = store_rows(load);
    session->transaction.has_bulk = true;
    transaction_close_change(session, change);
    return stored;
}

static bool lock_table(struct load *load)
{
    struct session *session = load->session;
    const struct table *table = load->target.stored;

    load->copies =
        1 + store_integer(session,
                          "SELECT count(*) FROM indexes WHERE object_id=%lld AND id>1 AND NOT is_disabled",
                          table->id);
    load->lock = table_lock_for_bulk(session, table, load->statement->hints);
    return session_is_sound(session);
}

void bulk_receive(struct session *session, struct buffer *window)
{
    const struct settings *settings = &session->server->settings;
    struct load load = {.session = session, .statement = session->bulk, .spool = -1, .lock.name = ""};
    const char *name = load.statement->name.written;

    session->bulk = NULL;
    load.fault = fault_take(session, POINT_BULK, name);
    if (plan_load(&load) && lock_table(&load) && !settings->discards) {
        char *path = arena_printf(&session->arena, "%s/spool-XXXXXX", settings->folder);

        if ((load.spool = mkstemp(path)) < 0 || unlink(path) != 0)
            session_fail(session, MESSAGE_LOG_FULL, "The test server cannot spool the rows: %m.");
    }
    receive_rows(&load, window);
    if (is_abandoned(&session->link))
        session->error.kind = ERROR_CANCELLED;
    if (session_is_sound(session) && fault_fire(session, &load.fault))
        session->row_count = apply_rows(&load);
    if (load.spool >= 0)
        close(load.spool);
    session_record(session, JOURNAL_BULK_BATCHES,
                   json_pack("[issIIis]", session->id, name, load.statement->text, (json_int_t)load.rows,
                             (json_int_t)load.bytes, session_error_number(session), load.lock.name));
    if (session->transaction.depth == 0)
        lock_release_all(session, false);

    /* Clients rely on this count, so NOCOUNT does not hide it. */
    if (session_is_sound(session))
        reply_done(session, TDS_DONE, DONE_COUNT, COMMAND_BULK, session->row_count);
    else
        execute_conclude(session, TDS_DONE, COMMAND_BULK, -1);
}
