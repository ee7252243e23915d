/* From a command's options to its access to Azure. */
#ifndef PARBCP_API_AZURE_ACCESS_H
#define PARBCP_API_AZURE_ACCESS_H

#include "api/choices.h"
#include "azure/azure.h"
#include "load/task.h"

/* Opens `azure` for the task, whatever the outcome. Options that contradict each other are ERROR_USAGE. */
bool azure_access_open(struct azure *azure, const struct choices *choices, struct task *task,
                       struct error *error);

#endif
