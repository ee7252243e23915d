/* The file or blob that --report names. Only a blob needs `azure`. */
#ifndef PARBCP_API_REPORT_FILE_H
#define PARBCP_API_REPORT_FILE_H

#include "azure/azure.h"

/* Finds, as ERROR_USAGE and before the command runs, a path that cannot be written or that holds data. */
bool report_file_check(struct azure *azure, const char *path, struct error *error);

bool report_file_write(struct azure *azure, const char *path, const char *report, struct error *error);

#endif
