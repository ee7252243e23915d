/* The command line, read into a job. */
#ifndef PARBCP_CLI_ARGUMENTS_H
#define PARBCP_CLI_ARGUMENTS_H

#include "cli/bcp_form.h"

struct arguments {
    const char *command; /* NULL if there is none */
    struct bcp_form bcp;
    bool as_bcp; /* by the verb, or by the program's name */
    bool wants_help;
    bool wants_version;
};

/* Prints what is wrong, if anything is. Wipes a password from `words`, and so from the process list. */
bool arguments_read(int count, char **words, struct parbcp_job *job, struct arguments *arguments);

#endif
