/* The file that --report names. */
#ifndef PARBCP_API_REPORT_FILE_H
#define PARBCP_API_REPORT_FILE_H

#include "load/settings.h"

/* Finds, as ERROR_USAGE and before the command runs, a path that cannot be written or that holds data. */
bool report_file_check(const char *path, struct error *error);

bool report_file_write(const char *path, const char *report, struct error *error);

#endif
