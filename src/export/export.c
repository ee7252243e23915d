/* out, queryout and format. Rows go from the transport's cells to the file as they arrive. */
#include <inttypes.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/units.h"
#include "export/commands.h"
#include "export/output.h"
#include "format/bcp/writer.h"
#include "load/session.h"
#include "target/query.h"
#include "target/table.h"

#define FLUSH_SIZE (256 * KIB)
#define SECONDS_BETWEEN_PROGRESS 0.25

struct export
{
    struct task *task;
    struct format_options format;
    struct table_name name;
    struct table table; /* only where its declared columns matter */
    struct server server;
    struct session session;
    struct output *output;
    struct writer *writer;
    struct buffer records;

    uint64_t first_result; /* the connection's number for the one that is written */
    uint64_t rows_seen;
    uint64_t rows;
    uint64_t bytes;
    double started;
    double last_progress;
};

typedef bool export_step(struct export *export, struct error *error);

static bool flush(struct export *export, struct error *error)
{
    struct slice records = buffer_slice(&export->records);
    double now = clock_seconds();

    export->records.size = 0;
    export->bytes += records.size;
    if (now - export->last_progress >= SECONDS_BETWEEN_PROGRESS) {
        export->last_progress = now;
        task_show_progress(export->task, &(struct parbcp_progress){.rows = export->rows,
                                                                   .bytes_done = export->bytes,
                                                                   .seconds = now - export->started});
    }
    return output_write(export->output, records, error);
}

static bool start_writer(struct export *export, const struct columns *delivered, struct error *error)
{
    const struct columns *declared = export->table.quoted ? &export->table.columns : delivered;

    if (declared->count != delivered->count)
        return error_set(error, ERROR_FAILED, "%s was altered just now; run the command again",
                         export->table.label);
    export->writer = writer_new(&export->format, declared, delivered,
                                export->server.options.transport == TRANSPORT_DIRECT, error);
    return export->writer;
}

/* The rest of a batch is read to its end, since it may have work to do or an error to tell. */
static bool write_row(void *context, const struct columns *columns, const struct cell *cells,
                      struct error *error)
{
    struct export *export = context;
    uint64_t last_row = export->format.last_row;

    if (connection_result_count(export->session.connection) != export->first_result ||
        ++export->rows_seen < export->format.first_row || (last_row && export->rows_seen > last_row))
        return true;
    if (!export->writer && !start_writer(export, columns, error))
        return false;
    if (!writer_append(export->writer, cells, &export->records, error))
        return error_prefix(error, "row %" PRIu64 ", ", export->rows_seen);
    export->rows++;
    return export->records.size < FLUSH_SIZE || flush(export, error);
}

/* Only the login is tried again: a query may change things, and a stream cannot be taken back. */
static bool connect_to_server(struct export *export, bool describes, struct error *error)
{
    struct task *task = export->task;
    struct tries tries = {.session = &export->session};

    if (!server_prepare(&export->server, task, &export->name, task->cancel, task->cancel, error))
        return false;
    while (session_try(&tries, error))
        tries.done =
            !describes || table_describe(export->session.connection, &export->name, &export->table, error);
    return tries.done;
}

static bool write_result(struct export *export, const char *sql, struct error *error)
{
    struct connection *connection = export->session.connection;
    const char *file = export->task->settings->inputs.items[0];

    export->output = output_open(file, export->task->cancel, error);
    export->first_result = connection_result_count(connection) + 1;
    if (!export->output)
        return false;
    if (!connection_query(connection, sql, write_row, export, error))
        return error->kind == ERROR_SERVER && error_append(error, " (server error %d)", error->number);
    if (connection_result_count(connection) < export->first_result)
        return error_set(error, ERROR_FAILED, "the query gave no result to write; it needs a SELECT");
    if (!flush(export, error) || !output_finish(export->output, error))
        return false;
    task_summarize(export->task, "Wrote %s to %s in %s (%s).", spell_things(export->rows, "row").text, file,
                   spell_seconds(clock_seconds() - export->started).text, spell_bytes(export->bytes).text);
    return true;
}

/* Native data is read back by the catalog's idea of the columns, and FreeTDS hides their code pages. */
static bool needs_declared_columns(const struct format_options *format)
{
    return (format_options_are_binary(format) && !format->format_file) ||
           format_options_keep_code_pages(format);
}

static bool write_table(struct export *export, struct error *error)
{
    if (!table_name_parse(export->task->settings->table, &export->name, error) ||
        !connect_to_server(export, needs_declared_columns(&export->format), error))
        return false;

    char *quoted = table_name_quote(export->name.schema, export->name.table);
    char *sql = export->format.last_row
                    ? memory_printf("SELECT TOP (%" PRIu64 ") * FROM %s", export->format.last_row, quoted)
                    : memory_printf("SELECT * FROM %s", quoted);
    bool written = write_result(export, sql, error);
    free(sql);
    free(quoted);
    return written;
}

static bool write_query(struct export *export, struct error *error)
{
    const struct settings *settings = export->task->settings;

    if (settings->connection.transport == TRANSPORT_FREETDS && needs_declared_columns(&export->format))
        return error_set(error, ERROR_USAGE,
                         "FreeTDS hides the types of a query's text, which native data and -C RAW depend on; "
                         "give a format file (-f), or --transport direct");
    /* The setting can make a difference only to a query with such quotes. */
    return connect_to_server(export, false, error) &&
           (settings->quoted_identifiers != SWITCH_OFF || !strchr(settings->table, '"') ||
            query_run(export->session.connection, NULL, error, "SET QUOTED_IDENTIFIER OFF")) &&
           write_result(export, settings->table, error);
}

static bool write_format_file(struct export *export, struct error *error)
{
    const struct settings *settings = export->task->settings;
    const char *path = export->format.format_file;

    export->format.format_file = NULL;
    if (!path)
        return error_set(error, ERROR_USAGE, "format needs -f, the name of the format file to write");
    return table_name_parse(settings->table, &export->name, error) &&
           connect_to_server(export, true, error) &&
           writer_describe(&export->format, &export->table.columns, settings->xml_format_file,
                           &export->records, error) &&
           (export->output = output_open(path, export->task->cancel, error)) && flush(export, error) &&
           output_finish(export->output, error);
}

static bool check_command_line(const struct export *export, struct error *error)
{
    const struct settings *settings = export->task->settings;

    if (!settings->table || settings->inputs.count != 1)
        return error_set(error, ERROR_USAGE, "name a table or a query, and then one file (see --help)");
    return format_options_check(&export->format, error);
}

static enum parbcp_status run(struct task *task, export_step *step, struct error *error)
{
    double now = clock_seconds();
    struct export export = {
        .task = task,
        .format = task->settings->format,
        .session = {.server = &export.server},
        .started = now,
        .last_progress = now,
    };

    if (export.format.data == DATA_FOUND)
        export.format.data = DATA_CHARACTER;

    bool done = check_command_line(&export, error) && step(&export, error);
    json_set_count(task->report, "rows_written", done ? export.rows : 0);
    json_set_count(task->report, "bytes_written", done ? export.bytes : 0);
    json_set_count(task->report, "packet_size", export.server.packet_size);
    session_close(&export.session);
    output_close(export.output);
    writer_free(export.writer);
    buffer_free(&export.records);
    table_free(&export.table);
    table_name_free(&export.name);
    return done ? PARBCP_DONE : task_status_of(error);
}

enum parbcp_status out_command(struct task *task, struct error *error)
{
    return run(task, write_table, error);
}

enum parbcp_status queryout_command(struct task *task, struct error *error)
{
    return run(task, write_query, error);
}

enum parbcp_status format_command(struct task *task, struct error *error)
{
    return run(task, write_format_file, error);
}
