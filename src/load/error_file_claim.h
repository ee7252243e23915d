/* Choosing the name of an error file without ever taking one that holds someone's work. */
#ifndef PARBCP_LOAD_ERROR_FILE_CLAIM_H
#define PARBCP_LOAD_ERROR_FILE_CLAIM_H

#include "base/digest.h"
#include "base/error.h"
#include "source/input.h"

#define ERROR_FILE_REASONS_ENDING ".jsonl"

struct claimant {
    struct digest owner;
    struct slice header;
    const char *form;            /* of the input, or NULL */
    const struct inputs *inputs; /* never taken, since a load's own error file may be among them */
};

/* Two open files that no other process writes until they are closed.
 *
 * A writer describes records in the reasons before it writes them, and ends the reasons' last line only when
 * it has finished. So whenever it is killed, the pair is still known as untouched. */
struct claim {
    char *path;
    int records;
    int reasons; /* -1 when the path is a device or a pipe */
};

/* Takes `path`, or else the first of path.2, path.3... that is free or is the claimant's own, and empties it.
 */
bool claim_take(struct claim *claim, const char *path, const struct claimant *claimant, struct error *error);
bool claim_truncate(const struct claim *claim, size_t records_size, size_t reasons_size);
void claim_close(struct claim *claim);

/* Removes the pair that claim_take would have emptied, if there is one. */
void claim_remove_own(const char *path, const struct claimant *claimant);

/* The rules of claim_take: the names that it tries, from 1, for the caller to free; and which pair it may
 * empty. */
char *claim_numbered(const char *path, unsigned number);
bool claim_may_be_rewritten(const struct claim *claim, const struct claimant *claimant);

#endif
