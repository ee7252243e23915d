/* What `parbcp run` is to load: tables, each with its inputs and options, whatever they were read from.
 *
 * A table's own option wins over the command line, which wins over the job's shared options, which win over
 * the environment. A reader sets the shared options first and then adds the tables. Every failure is
 * ERROR_USAGE. */
#ifndef PARBCP_API_RUN_MANIFEST_H
#define PARBCP_API_RUN_MANIFEST_H

#include "api/choices.h"

struct manifest {
    const struct choices *command_line;
    struct choices shared;
    struct choices *tables;
    size_t table_count;
    bool is_activity; /* of Data Factory */
};

/* Reads what the command line's operand names, or without one a Data Factory activity. Whatever the outcome,
 * `shared` can be used, and manifest_free is due. */
bool manifest_read(struct manifest *manifest, const struct choices *command_line, struct error *error);
void manifest_free(struct manifest *manifest);

/* For readers. The last two apply to the table that was added last. */
bool manifest_share(struct manifest *manifest, const char *option, const char *value, struct error *error);
void manifest_add_table(struct manifest *manifest, const char *name);
void manifest_add_input(struct manifest *manifest, const char *input);
bool manifest_set(struct manifest *manifest, const char *option, const char *value, struct error *error);

#endif
