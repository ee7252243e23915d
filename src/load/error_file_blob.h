/* Error files in Blob Storage. A pair is written to files without names, and stored when it is finished,
 * under the same rules as on a disk: never over one that was edited or belongs to another load. */
#ifndef PARBCP_LOAD_ERROR_FILE_BLOB_H
#define PARBCP_LOAD_ERROR_FILE_BLOB_H

#include "azure/azure.h"
#include "load/error_file_claim.h"

struct blob_claimant {
    struct azure *azure;
    const char *url; /* that is wanted; it may hold a SAS */
    const struct claimant *who;
};

/* Finds, as ERROR_USAGE, an -e that is malformed or cannot be looked into. `*is_folder` is set if it must be
 * one, and is left as it was otherwise. */
bool error_file_blob_check(struct azure *azure, const char *url, bool *is_folder, struct error *error);

/* The URL for the rejects of the input `name` in a folder that has been checked, for the caller to free. */
char *error_file_blob_in(const char *folder, const char *name);

/* In place of claim_take. The claim's path is the URL without its SAS. */
bool error_file_blob_stage(struct claim *claim, const char *url, struct error *error);

/* Stores the staged pair, and returns where, for the caller to free; or NULL. */
char *error_file_blob_store(const struct blob_claimant *claimant, const struct claim *staged,
                            struct error *error);

/* In place of claim_remove_own. */
void error_file_blob_remove_own(const struct blob_claimant *claimant);

#endif
