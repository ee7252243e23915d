/* The words of a LOAD statement, from free text or from 80-column cards. */
#ifndef PARBCP_FORMAT_DB2_TOKENS_H
#define PARBCP_FORMAT_DB2_TOKENS_H

#include "base/buffer.h"
#include "base/error.h"

enum token_kind {
    TOKEN_END,
    TOKEN_WORD,
    TOKEN_NAME, /* in double quotes */
    TOKEN_STRING,
    TOKEN_HEX,  /* X'...', as its bytes */
    TOKEN_MARK, /* any other character */
};

struct token {
    enum token_kind kind;
    unsigned line;
    struct buffer text; /* without quotes, and with a NUL after it */
};

struct tokens {
    struct token *items; /* the last is TOKEN_END */
    size_t count;
    struct token *next;
    struct error *error; /* where the functions below put their failures, all ERROR_USAGE */
};

/* `text` is UTF-8, or EBCDIC. tokens_free is due whatever the outcome. */
bool tokens_read(struct tokens *tokens, struct slice text, struct error *error);
void tokens_free(struct tokens *tokens);

/* `word` is a keyword, in any case, or a mark. */
bool token_is(const struct token *token, const char *word);
bool tokens_take(struct tokens *tokens, const char *word);
bool tokens_expect(struct tokens *tokens, const char *word);

bool token_is_number(const struct token *token);
bool tokens_expect_number(struct tokens *tokens, uint32_t *number);

/* Sets `name` to the last part of a dotted name, for the caller to free. */
bool tokens_expect_name(struct tokens *tokens, char **name);

/* Passes one token, or a parenthesis with all that it holds. */
void tokens_skip(struct tokens *tokens);

/* Fails, saying that `wanted` should stand in place of the next token. */
bool tokens_refuse(struct tokens *tokens, const char *wanted);

#endif
