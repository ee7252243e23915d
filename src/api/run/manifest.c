#include "api/run/manifest.h"

#include "api/option_table.h"
#include "api/run/data_factory.h"
#include "api/run/db2move.h"
#include "api/run/job_file.h"
#include "base/memory.h"

/* One server, one identity and one report serve all tables. */
static const char *const groups_of_the_job[] = {"Connecting", "Azure", "Output"};

bool manifest_read(struct manifest *manifest, const struct choices *command_line, struct error *error)
{
    const struct settings *settings = &command_line->settings;

    *manifest = (struct manifest){.command_line = command_line, .is_activity = !settings->table};
    choices_init(&manifest->shared);
    choices_overlay(&manifest->shared, command_line);
    if (settings->inputs.count > 0)
        return error_set(error, ERROR_USAGE,
                         "run takes one job file, which names the tables and their inputs");
    if (manifest->is_activity)
        return data_factory_read(manifest, error);
    if (db2move_is_named(settings->table))
        return db2move_read(manifest, settings->table, error);
    return job_file_read(manifest, settings->table, error);
}

void manifest_free(struct manifest *manifest)
{
    for (size_t i = 0; i < manifest->table_count; i++)
        choices_free(&manifest->tables[i]);
    free(manifest->tables);
    choices_free(&manifest->shared);
}

bool manifest_share(struct manifest *manifest, const char *option, const char *value, struct error *error)
{
    return choices_is_chosen(manifest->command_line, option) ||
           choices_set(&manifest->shared, option, value, error);
}

static struct choices *last_table(const struct manifest *manifest)
{
    return &manifest->tables[manifest->table_count - 1];
}

void manifest_add_table(struct manifest *manifest, const char *name)
{
    manifest->tables =
        memory_room_for_next(manifest->tables, manifest->table_count++, sizeof *manifest->tables);
    choices_init(last_table(manifest));
    choices_overlay(last_table(manifest), &manifest->shared);
    choices_add_operand(last_table(manifest), name);
}

void manifest_add_input(struct manifest *manifest, const char *input)
{
    choices_add_operand(last_table(manifest), input);
}

bool manifest_set(struct manifest *manifest, const char *option, const char *value, struct error *error)
{
    const struct option_entry *entry = choices_find_option(option);

    for (size_t i = 0; entry && i < COUNT_OF(groups_of_the_job); i++) {
        if (strcmp(entry->shown.group, groups_of_the_job[i]) == 0)
            return error_set(error, ERROR_USAGE, "\"%s\" is for the whole job; put it beside \"tables\"",
                             option);
    }
    return choices_set(last_table(manifest), option, value, error);
}
