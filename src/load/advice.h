/* The hints that only advise the server, and change nothing that is stored: order and size. */
#ifndef PARBCP_LOAD_ADVICE_H
#define PARBCP_LOAD_ADVICE_H

#include "load/settings.h"

/* Appends those that the settings give as T-SQL, with commas between them. Fails with ERROR_USAGE. */
bool advice_append(struct buffer *sql, const struct settings *settings, const struct columns *columns,
                   struct error *error);

#endif
