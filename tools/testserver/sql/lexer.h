/* Splits T-SQL into tokens. */
#ifndef TESTSERVER_SQL_LEXER_H
#define TESTSERVER_SQL_LEXER_H

#include "base/error.h"
#include "data/arena.h"

enum token_kind {
    TOKEN_END,
    TOKEN_KEYWORD, /* a reserved word */
    TOKEN_WORD,
    TOKEN_QUOTED_NAME,
    TOKEN_VARIABLE,
    TOKEN_NUMBER,
    TOKEN_BINARY,
    TOKEN_STRING,
    TOKEN_WIDE_STRING,
    TOKEN_SYMBOL,
};

struct token {
    enum token_kind kind;
    const char *text;  /* without quotes */
    const char *start; /* in the batch */
    int line;
};

/* The tokens, ended by TOKEN_END. After an error they stop where it was. */
struct token *lexer_split(const char *text, struct arena *arena, struct error *error);

#endif
