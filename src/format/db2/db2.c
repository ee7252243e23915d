#include "format/db2/db2.h"

#include <libgen.h>

#include "base/digest.h"
#include "base/memory.h"

/* UNLOAD gives a GENERATED ALWAYS identity column this name in place of its own. */
#define IDENTITY_FIELD "DSN_IDENTITY"

bool db2_format_open(struct db2_format *format, const struct format_request *request,
                     const struct format_options *options, struct error *error)
{
    format->table = request->table;
    format->input = request->input;
    format->options = *options;
    /* A field's type says that it points into a side file, so text cannot be mistaken for such a pointer. */
    if (!options->lob_folder && request->input->kind == INPUT_FILE && request->input->path) {
        format->lob_folder = memory_copy_text(request->input->path);
        format->options.lob_folder = dirname(format->lob_folder);
    }
    if (!settings_read(&format->settings, &format->options, error))
        return false;
    format->options.date_format = format->settings.values.date_format;
    return !options->skip_lines || format->settings.skipped_lines == 0 ||
           error_set(error, ERROR_USAGE, "--skip-lines is for delimited text only");
}

static size_t find_column(struct column_finder *finder, const char *name)
{
    size_t found = column_finder_find(finder, slice_of(name));

    for (size_t i = 0; found == NO_COLUMN && strcmp(name, IDENTITY_FIELD) == 0 && i < finder->table->count;
         i++) {
        if (finder->table->items[i].identity)
            found = i;
    }
    return found;
}

static bool map_by_name(struct db2_format *format, const char *source, struct error *error)
{
    const struct db2_layout *layout = &format->layout;
    struct column_finder finder = {.table = format->table};
    size_t *columns = memory_zeroed(layout->count, sizeof *columns);
    bool *taken = memory_zeroed(format->table->count + 1, sizeof *taken);
    bool sound = true;

    for (size_t i = 0; sound && i < layout->count; i++) {
        const char *name = layout->fields[i].name;

        columns[i] = find_column(&finder, name);
        if (columns[i] == NO_COLUMN && layout->fields[i].optional)
            buffer_printf(&format->description, ", %s dropped", name);
        else if (columns[i] == NO_COLUMN || taken[columns[i]])
            sound =
                error_set(error, ERROR_USAGE,
                          "%s has a field \"%s\", and the table %s (--columns gives the column for each "
                          "field; - drops a field)",
                          source, name,
                          columns[i] == NO_COLUMN ? "has no such column" : "only one column for two such");
        else
            taken[columns[i]] = true;
    }
    if (sound)
        format->mapping = mapping_of(format->table, columns, layout->count);
    column_finder_free(&finder);
    free(columns);
    free(taken);
    return sound;
}

static bool check_types(const struct db2_format *format, struct error *error)
{
    for (size_t i = 0; i < format->mapping.sent_count; i++) {
        const struct db2_field *field = &format->layout.fields[format->mapping.fields[i]];
        const struct column *column = &format->table->items[format->mapping.sent[i]];
        bool binary = column_is_binary(column);

        if (db2_is_number(field) ? binary
                                 : field->storage != DB2_INLINE && !binary && !column_is_text(column))
            return error_set(error, ERROR_USAGE, "field %zu is a %s, which the %s column %s cannot hold",
                             format->mapping.fields[i] + 1, db2_is_number(field) ? "number" : "LOB",
                             sql_type_name(column->type), column->name);
    }
    return true;
}

bool db2_format_map(struct db2_format *format, const char *source, struct error *error)
{
    const char *list = format->options.columns;
    size_t count = format->layout.count;

    if (list) {
        if (!mapping_read_list(&format->mapping, format->table, list, error))
            return false;
    } else if (!format->layout.fields[0].name) {
        format->mapping = mapping_in_order(format->table, count == format->table->count);
    } else if (!map_by_name(format, source, error)) {
        return false;
    }
    if (format->mapping.field_count != count)
        return error_set(error, ERROR_USAGE, "%s has %zu fields, but %s %zu", source, count,
                         list ? "--columns names" : "the table takes", format->mapping.field_count);
    return mapping_check(&format->mapping, format->table, source, error) && check_types(format, error);
}

/* A digest stands for the fields, of which there may be a thousand. */
static void sign(struct db2_format *format)
{
    struct buffer details = {0};

    db2_layout_sign(&format->layout, &details);
    for (size_t i = 0; i < format->mapping.sent_count; i++)
        buffer_printf(&details, " %zu>%zu", format->mapping.fields[i], format->mapping.sent[i]);
    settings_sign_values(&format->settings, &format->signature);
    buffer_printf(&format->signature, "%s%s fields=%s", format->options.round ? " round" : "",
                  format->options.binary && !format->settings.values.raw_binary ? " hex" : "",
                  digest_of(buffer_slice(&details)).hex);
    buffer_free(&details);
}

void db2_format_summarize(struct db2_format *format, size_t first_record, size_t record_size)
{
    sign(format);
    format->format.summary = (struct format_summary){
        .first_record = {first_record, 1},
        .header = buffer_slice(&format->header),
        .description = buffer_text(&format->description),
        .signature = buffer_text(&format->signature),
        .sent = format->mapping.sent,
        .sent_count = format->mapping.sent_count,
        .record_size = record_size > 0 ? record_size : 1,
    };
}

void db2_format_close(struct db2_format *format)
{
    settings_free(&format->settings);
    db2_layout_free(&format->layout);
    mapping_free(&format->mapping);
    free(format->lob_folder);
    buffer_free(&format->header);
    buffer_free(&format->description);
    buffer_free(&format->signature);
}
