#include "sql/lexer.h"

#include <ctype.h>
#include <strings.h>

#include "base/memory.h"
#include "data/charset.h"
#include "data/message.h"

#define LONGEST_NAME 128
#define DIGITS "0123456789"

/* All of T-SQL's reserved words, so that a name which needs brackets there needs them here. Sorted. */
static const char *const reserved[] = {"ADD",
                                       "ALL",
                                       "ALTER",
                                       "AND",
                                       "ANY",
                                       "AS",
                                       "ASC",
                                       "AUTHORIZATION",
                                       "BACKUP",
                                       "BEGIN",
                                       "BETWEEN",
                                       "BREAK",
                                       "BROWSE",
                                       "BULK",
                                       "BY",
                                       "CASCADE",
                                       "CASE",
                                       "CHECK",
                                       "CHECKPOINT",
                                       "CLOSE",
                                       "CLUSTERED",
                                       "COALESCE",
                                       "COLLATE",
                                       "COLUMN",
                                       "COMMIT",
                                       "COMPUTE",
                                       "CONSTRAINT",
                                       "CONTAINS",
                                       "CONTAINSTABLE",
                                       "CONTINUE",
                                       "CONVERT",
                                       "CREATE",
                                       "CROSS",
                                       "CURRENT",
                                       "CURRENT_DATE",
                                       "CURRENT_TIME",
                                       "CURRENT_TIMESTAMP",
                                       "CURRENT_USER",
                                       "CURSOR",
                                       "DATABASE",
                                       "DBCC",
                                       "DEALLOCATE",
                                       "DECLARE",
                                       "DEFAULT",
                                       "DELETE",
                                       "DENY",
                                       "DESC",
                                       "DISTINCT",
                                       "DISTRIBUTED",
                                       "DOUBLE",
                                       "DROP",
                                       "ELSE",
                                       "END",
                                       "ERRLVL",
                                       "ESCAPE",
                                       "EXCEPT",
                                       "EXEC",
                                       "EXECUTE",
                                       "EXISTS",
                                       "EXIT",
                                       "EXTERNAL",
                                       "FETCH",
                                       "FILE",
                                       "FILLFACTOR",
                                       "FOR",
                                       "FOREIGN",
                                       "FREETEXT",
                                       "FREETEXTTABLE",
                                       "FROM",
                                       "FULL",
                                       "FUNCTION",
                                       "GOTO",
                                       "GRANT",
                                       "GROUP",
                                       "HAVING",
                                       "HOLDLOCK",
                                       "IDENTITY",
                                       "IDENTITY_INSERT",
                                       "IDENTITYCOL",
                                       "IF",
                                       "IN",
                                       "INDEX",
                                       "INNER",
                                       "INSERT",
                                       "INTERSECT",
                                       "INTO",
                                       "IS",
                                       "JOIN",
                                       "KEY",
                                       "KILL",
                                       "LEFT",
                                       "LIKE",
                                       "LINENO",
                                       "MERGE",
                                       "NATIONAL",
                                       "NOCHECK",
                                       "NONCLUSTERED",
                                       "NOT",
                                       "NULL",
                                       "NULLIF",
                                       "OF",
                                       "OFF",
                                       "OFFSETS",
                                       "ON",
                                       "OPEN",
                                       "OPENDATASOURCE",
                                       "OPENQUERY",
                                       "OPENROWSET",
                                       "OPENXML",
                                       "OPTION",
                                       "OR",
                                       "ORDER",
                                       "OUTER",
                                       "OVER",
                                       "PERCENT",
                                       "PIVOT",
                                       "PLAN",
                                       "PRIMARY",
                                       "PRINT",
                                       "PROC",
                                       "PROCEDURE",
                                       "PUBLIC",
                                       "RAISERROR",
                                       "READ",
                                       "READTEXT",
                                       "RECONFIGURE",
                                       "REFERENCES",
                                       "REPLICATION",
                                       "RESTORE",
                                       "RESTRICT",
                                       "RETURN",
                                       "REVERT",
                                       "REVOKE",
                                       "RIGHT",
                                       "ROLLBACK",
                                       "ROWCOUNT",
                                       "ROWGUIDCOL",
                                       "RULE",
                                       "SAVE",
                                       "SCHEMA",
                                       "SELECT",
                                       "SESSION_USER",
                                       "SET",
                                       "SETUSER",
                                       "SHUTDOWN",
                                       "SOME",
                                       "STATISTICS",
                                       "SYSTEM_USER",
                                       "TABLE",
                                       "TABLESAMPLE",
                                       "TEXTSIZE",
                                       "THEN",
                                       "TO",
                                       "TOP",
                                       "TRAN",
                                       "TRANSACTION",
                                       "TRIGGER",
                                       "TRUNCATE",
                                       "TRY_CONVERT",
                                       "TSEQUAL",
                                       "UNION",
                                       "UNIQUE",
                                       "UNPIVOT",
                                       "UPDATE",
                                       "UPDATETEXT",
                                       "USE",
                                       "USER",
                                       "VALUES",
                                       "VARYING",
                                       "VIEW",
                                       "WAITFOR",
                                       "WHEN",
                                       "WHERE",
                                       "WHILE",
                                       "WITH",
                                       "WRITETEXT"};

static int compare_word(const void *word, const void *entry)
{
    return strcasecmp(word, *(const char *const *)entry);
}

static bool starts_with(const char *text, const char *start)
{
    return strncasecmp(text, start, strlen(start)) == 0;
}

static const char *after_blanks(const char *at)
{
    for (int depth = 0; *at;) {
        if (starts_with(at, "/*") || (depth > 0 && starts_with(at, "*/"))) {
            depth += *at == '/' ? 1 : -1;
            at += 2;
        } else if (depth > 0 || isspace((unsigned char)*at)) {
            at++;
        } else if (starts_with(at, "--")) {
            at += strcspn(at, "\n");
        } else {
            break;
        }
    }
    return at;
}

static bool is_word_byte(char byte)
{
    return byte && (isalnum((unsigned char)byte) || (byte & 0x80) || strchr("_@#$", byte));
}

static const char *after_number(const char *at)
{
    at += strspn(at, DIGITS);
    if (*at == '.')
        at += 1 + strspn(at + 1, DIGITS);
    if (starts_with(at, "e")) {
        const char *digits = at + 1 + (at[1] == '+' || at[1] == '-');

        if (isdigit((unsigned char)*digits))
            at = digits + strspn(digits, DIGITS);
    }
    return at;
}

static const char *after_bare_token(const char *at, enum token_kind *kind)
{
    static const char *const pairs[] = {"<=", ">=", "<>", "!=", "::", "+=", "-="};

    if (starts_with(at, "0x")) {
        *kind = TOKEN_BINARY;
        return at + 2 + strspn(at + 2, DIGITS "abcdefABCDEF");
    }
    if (isdigit((unsigned char)at[*at == '.'])) {
        *kind = TOKEN_NUMBER;
        return after_number(at);
    }
    if (is_word_byte(*at)) {
        *kind = *at == '@' ? TOKEN_VARIABLE : TOKEN_WORD;
        while (is_word_byte(*at))
            at++;
        return at;
    }
    *kind = TOKEN_SYMBOL;
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (starts_with(at, pairs[i]))
            return at + 2;
    return at + 1;
}

/* Returns NULL if the quote at `at` is never closed. */
static const char *after_quoted(const char *at, struct buffer *text)
{
    int closing = *at == '[' ? ']' : *at;

    for (at++; *at; at++) {
        if (*at == closing && *++at != closing)
            return at;
        buffer_append_byte(text, (uint8_t)*at);
    }
    return NULL;
}

static bool is_too_long(const struct token *token)
{
    size_t count = 0;

    if (token->kind != TOKEN_WORD && token->kind != TOKEN_QUOTED_NAME)
        return false;
    for (struct slice rest = slice_of(token->text); rest.size > 0;)
        count += charset_next(&rest) > UINT16_MAX ? 2 : 1;
    return count > LONGEST_NAME;
}

static const char *read_token(struct token *token, struct arena *arena, struct error *error)
{
    const char *at = token->start;
    bool is_wide = starts_with(at, "N'");
    struct buffer text = {0};

    if (is_wide || strchr("'\"[", *at)) {
        token->kind = is_wide ? TOKEN_WIDE_STRING : *at == '\'' ? TOKEN_STRING : TOKEN_QUOTED_NAME;
        at = after_quoted(at + is_wide, &text);
    } else {
        at = after_bare_token(at, &token->kind);
        buffer_append(&text, token->start, (size_t)(at - token->start));
    }
    token->text = arena_take(arena, &text);
    if (token->kind == TOKEN_WORD &&
        bsearch(token->text, reserved, COUNT_OF(reserved), sizeof *reserved, compare_word))
        token->kind = TOKEN_KEYWORD;
    if (!at)
        message_raise(error, MESSAGE_UNCLOSED_QUOTE,
                      "Unclosed quotation mark after the character string '%s'.", token->text);
    else if (is_too_long(token))
        message_raise(error, MESSAGE_NAME_TOO_LONG,
                      "The identifier that starts with '%.128s' is too long. Maximum length is 128.",
                      token->text);
    return at;
}

struct token *lexer_split(const char *text, struct arena *arena, struct error *error)
{
    struct token *tokens = NULL;
    const char *counted = text;
    int line = 1;

    for (size_t count = 0;; count++) {
        struct token token = {TOKEN_END, "", after_blanks(text), 0};

        for (; counted < token.start; counted++)
            line += *counted == '\n';
        token.line = line;
        if (*token.start)
            text = read_token(&token, arena, error);
        if (error->kind != ERROR_NONE)
            token.kind = TOKEN_END;
        tokens = memory_room_for_next(tokens, count, sizeof *tokens);
        tokens[count] = token;
        if (token.kind == TOKEN_END)
            return arena_adopt(arena, tokens);
    }
}
