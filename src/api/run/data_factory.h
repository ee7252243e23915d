/* The files through which Data Factory talks to a custom activity. They lie in the current folder. */
#ifndef PARBCP_API_RUN_DATA_FACTORY_H
#define PARBCP_API_RUN_DATA_FACTORY_H

#include "api/run/manifest.h"
#include "base/json.h"

/* The job in activity.json, and its connection from linkedServices.json if it names no server. Where there is
 * no activity.json, it clears manifest->is_activity and fails. */
bool data_factory_read(struct manifest *manifest, struct error *error);

/* Writes outputs.json: the report with the final `status` and `failure` (or ""), less as much detail as Data
 * Factory's limit demands. */
bool data_factory_write(const char *report, int status, const char *failure, struct error *error);

#endif
