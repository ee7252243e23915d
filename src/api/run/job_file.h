/* A job as JSON: options by their long names, with `table` and `inputs`, or with a list of `tables`. */
#ifndef PARBCP_API_RUN_JOB_FILE_H
#define PARBCP_API_RUN_JOB_FILE_H

#include "api/run/manifest.h"
#include "base/json.h"

bool job_file_read(struct manifest *manifest, const char *path, struct error *error);

/* Its two steps. Messages of the first name the file, and quote none of it. */
json_t *job_file_parse(const char *path, struct error *error);
bool job_file_apply(struct manifest *manifest, json_t *job, struct error *error);

/* What a SecureString holds, or any other value itself. */
json_t *job_file_unwrap(json_t *value);

/* A string, number or boolean as an option's value, for the caller to free. Else NULL. */
char *job_file_spell(json_t *value);

#endif
