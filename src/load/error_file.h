/* One input's rejected records, byte for byte, and beside them FILE.jsonl with the reasons.
 *
 * The reasons also say which load wrote the pair and what each record was, so a later run can tell its own
 * untouched file, which it rewrites, from any other, which it leaves for a numbered name. Any thread may add.
 */
#ifndef PARBCP_LOAD_ERROR_FILE_H
#define PARBCP_LOAD_ERROR_FILE_H

#include "base/error.h"
#include "base/json.h"
#include "load/error_file_claim.h"

struct azure;
struct error_file;

/* Touches nothing yet. `path` may be a Blob URL. `input_name` and what `claimant` points to outlive the
 * result. */
struct error_file *error_file_new(struct azure *azure, const char *path, const char *input_name,
                                  struct claimant claimant);
void error_file_free(struct error_file *file);

/* The form of the input whose error file is at `path`, or "" if it is none. The caller frees it. */
char *error_file_source_form(const char *path);

/* `rejects` is a list as in load/reject.h, and `records` their bytes, end to end. After a failure the files
 * are as they were before. */
bool error_file_add(struct error_file *file, const json_t *rejects, struct slice records,
                    struct error *error);

/* Puts the records in order and makes them durable. The next add starts the files afresh. With `whole`,
 * nothing was left out, so if nothing was added an earlier run's files are removed. */
bool error_file_finish(struct error_file *file, bool whole, struct error *error);

/* Where the records went, or NULL if there were none. */
const char *error_file_path(const struct error_file *file);

/* False for a device or a pipe, which gets only the records. */
bool error_file_has_reasons(const struct error_file *file);

#endif
