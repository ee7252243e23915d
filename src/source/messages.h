/* What a Db2 MESSAGES file, or a saved console log, says about the last export in it. */
#ifndef PARBCP_SOURCE_MESSAGES_H
#define PARBCP_SOURCE_MESSAGES_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "base/error.h"

/* Each text is one line that is safe to print. */
struct messages {
    char *exported_file; /* as the export named it; NULL if it did not */
    bool finished;       /* false if it began and did not end, or met an error on the way */
    char *failure;       /* that error in Db2's words, or NULL */
    uint64_t row_count;  /* if finished */
    char **truncations;  /* in Db2's words, a warning for each column whose values it cut short */
    size_t truncation_count;
};

/* A file that cannot be read or tells of no export is ERROR_USAGE, and leaves nothing to free. */
bool messages_read(const char *path, struct messages *messages, struct error *error);

/* The same for a stream, which it closes. A NULL `file` is one that could not be opened, with errno. */
bool messages_read_stream(FILE *file, const char *path, struct messages *messages, struct error *error);
void messages_free(struct messages *messages);

#endif
