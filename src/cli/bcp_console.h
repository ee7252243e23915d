/* The lines that bcp prints on stdout, which scripts read. parbcp's own go to stderr meanwhile. */
#ifndef PARBCP_CLI_BCP_CONSOLE_H
#define PARBCP_CLI_BCP_CONSOLE_H

#include <stdio.h>

#include "cli/bcp_form.h"

struct bcp_console {
    const struct bcp_form *form;
    FILE *out;
    struct parbcp_observer next;
    uint64_t rows_told;
};

/* Makes `observer` the console's, which passes everything on to the one that it replaces. Prints what is
 * wrong, if anything is. */
bool bcp_console_open(struct bcp_console *console, const struct bcp_form *form,
                      struct parbcp_observer *observer);
void bcp_console_close(struct bcp_console *console, const struct parbcp_job *job, enum parbcp_status status);

#endif
