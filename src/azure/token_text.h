/* A token as a string: one word of printable ASCII, so that it is safe in a header. No message quotes one. */
#ifndef PARBCP_AZURE_TOKEN_TEXT_H
#define PARBCP_AZURE_TOKEN_TEXT_H

#include "base/error.h"
#include "base/slice.h"

/* `text` without the blanks around it, or NULL if that is not a token. */
char *token_text_from(struct slice text);

/* From a file in UTF-8, or in UTF-16LE as bcp wants it. Failures are ERROR_USAGE and leave out the path. */
char *token_text_read(const char *path, struct error *error);

/* Erases it first. */
void token_text_free(char *token);

#endif
