#include "api/ddl.h"

#include <stdlib.h>

#include "format/db2/definition.h"
#include "format/db2/ixf.h"
#include "format/format.h"
#include "target/name.h"

#define LARGEST_CARD (64 * MIB)

static bool has_enough(struct window window)
{
    return window.at_end ||
           window.bytes.size > (ixf_is_recognised(window.bytes) ? FORMAT_HEAD_SIZE : LARGEST_CARD);
}

static bool define(struct task *task, const struct input *input, const char *table, struct error *error)
{
    struct source *source = source_open(input, &(struct source_options){.cancel = task->cancel}, error);
    struct buffer statement = {0};
    bool defined = source != NULL;

    while (defined && !has_enough(source_window(source)))
        defined = source_grow(source, error);
    defined = defined && (db2_define_tables(source_window(source).bytes, table, &statement, error) ||
                          error_prefix(error, "%s: ", input->name));
    if (defined)
        buffer_append(&task->summary, statement.data, statement.size);
    buffer_free(&statement);
    source_close(source);
    return defined;
}

enum parbcp_status ddl_command(struct task *task, struct error *error)
{
    /* The first operand is kept as the table, whatever the command. */
    const char *file = task->settings->table;
    const struct words *rest = &task->settings->inputs;
    struct table_name name = {0};
    struct inputs inputs = {0};

    if (!file || rest->count > 1) {
        error_set(error, ERROR_USAGE, "ddl takes an IXF file or a card, and perhaps a name for the table");
        return PARBCP_USAGE;
    }

    bool done = (rest->count == 0 || table_name_parse(rest->items[0], &name, error)) &&
                inputs_add(&inputs, file, error) &&
                (inputs.count == 1 || error_set(error, ERROR_USAGE, "%s: ddl takes one file", file));
    char *table = done && name.table ? table_name_quote(name.schema, name.table) : NULL;

    done = done && define(task, inputs.items, table, error);
    free(table);
    table_name_free(&name);
    inputs_free(&inputs);
    return done ? PARBCP_DONE : task_status_of(error);
}
