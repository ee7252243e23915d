/* A Data Factory linked service for SQL Server or Azure SQL, as options. */
#ifndef PARBCP_API_RUN_LINKED_SERVICE_H
#define PARBCP_API_RUN_LINKED_SERVICE_H

#include "base/error.h"
#include "base/json.h"

/* Adds to `job` the options that it lacks, from the service called `name`; or, with NULL, from the only SQL
 * service in the list, if there is one. Messages quote no value. */
bool linked_service_complete(json_t *job, json_t *services, const char *name, struct error *error);

#endif
