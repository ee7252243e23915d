/* parbcp TABLE in|out|queryout|format FILE: bcp's flags and defaults, as options of a job. */
#ifndef PARBCP_CLI_BCP_FORM_H
#define PARBCP_CLI_BCP_FORM_H

#include <parbcp/parbcp.h>

#include "base/buffer.h"

/* What the flags said that no option holds. {0} is the state before any flag. */
struct bcp_form {
    const char *verb; /* in, out, queryout or format; NULL outside the bcp form */
    const char *file;
    const char *server; /* as -S gave it */
    const char *console_path;
    char data_flag;
    bool names_data_source;
    bool wants_old_types;
};

/* The verb that `word` spells in any case, or NULL. */
const char *bcp_form_verb(const char *word);

/* Appends, as getopt wants them, the letters that only bcp has or that mean something else in it. The job's
 * other letters mean the same in both forms. */
void bcp_form_append_letters(struct buffer *letters);
bool bcp_form_has_flag(int letter);

/* These print what is wrong, if anything is. */
bool bcp_form_take_flag(struct bcp_form *form, struct parbcp_job *job, int letter, const char *value);

/* After the last flag: sets bcp's default wherever neither a flag nor a long option has spoken. */
bool bcp_form_complete(const struct bcp_form *form, struct parbcp_job *job);

/* The command that does the verb's work. */
const char *bcp_form_command(const struct bcp_form *form);

#endif
