/* What was settled about a file and cannot be told again from a few of its bad records, in words that can be
 * kept beside its error file: "delimiter=0x7C quoted trailing". */
#ifndef PARBCP_FORMAT_DELIMITED_FORM_H
#define PARBCP_FORMAT_DELIMITED_FORM_H

#include "format/settings.h"

struct form {
    struct symbol delimiter;
    bool quoted;
    bool trailing;
    bool holds_generated;
};

/* The caller frees the text. */
char *form_spell(const struct form *form);

/* Returns false for NULL, and for text that form_spell did not write. */
bool form_read(struct form *form, const char *text);

#endif
