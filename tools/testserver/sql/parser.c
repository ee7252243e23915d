#include "sql/parser.h"

#include <stdlib.h>
#include <strings.h>

#define DEEPEST_NESTING 200
#define MOST_NAME_PARTS 3

struct parser parser_start(const char *text, struct arena *arena, struct error *error)
{
    const struct token *tokens = lexer_split(text, arena, error);

    return (struct parser){.first = tokens, .token = tokens, .arena = arena, .error = error};
}

void parser_fail(struct parser *parser, int number, const char *format, ...)
{
    va_list arguments;

    if (!parser_is_sound(parser))
        return;
    va_start(arguments, format);
    message_vraise(parser->error, number, format, arguments);
    va_end(arguments);
}

void parser_reject(struct parser *parser)
{
    const struct token *near =
        parser->token - (parser->token->kind == TOKEN_END && parser->token > parser->first);

    parser_fail(parser, MESSAGE_SYNTAX, "Incorrect syntax near '%s'.", near->text);
}

/* The token after `words`, or NULL if they do not come next. */
static const struct token *after_words(const struct parser *parser, const char *words)
{
    const struct token *token = parser->token;

    if (!parser_is_sound(parser))
        return NULL;
    for (; *words; token++) {
        size_t size = strcspn(words, " ");
        bool is_bare =
            token->kind == TOKEN_KEYWORD || token->kind == TOKEN_WORD || token->kind == TOKEN_SYMBOL;

        if (!is_bare || strncasecmp(token->text, words, size) != 0 || token->text[size])
            return NULL;
        words += size + (words[size] == ' ');
    }
    return token;
}

bool parser_sees(const struct parser *parser, const char *words)
{
    return after_words(parser, words) != NULL;
}

bool parser_accept(struct parser *parser, const char *words)
{
    const struct token *after = after_words(parser, words);

    if (after)
        parser->token = after;
    return after != NULL;
}

void parser_expect(struct parser *parser, const char *words)
{
    if (!parser_accept(parser, words))
        parser_reject(parser);
}

const char *parser_accept_any(struct parser *parser, const char *const *choices)
{
    while (*choices && !parser_accept(parser, *choices))
        choices++;
    return *choices;
}

const char *parser_expect_any(struct parser *parser, const char *const *choices)
{
    const char *choice = parser_accept_any(parser, choices);

    if (!choice)
        parser_reject(parser);
    return choice ? choice : "";
}

bool parser_sees_kind(const struct parser *parser, enum token_kind kind)
{
    return parser_is_sound(parser) && parser->token->kind == kind;
}

bool parser_sees_identifier(const struct parser *parser)
{
    return parser_sees_kind(parser, TOKEN_WORD) || parser_sees_kind(parser, TOKEN_QUOTED_NAME);
}

const char *parser_take(struct parser *parser, enum token_kind kind)
{
    if (parser_sees_kind(parser, kind))
        return kind == TOKEN_END ? "" : parser->token++->text;
    parser_reject(parser);
    return "";
}

void parser_descend(struct parser *parser)
{
    if (++parser->depth > DEEPEST_NESTING)
        parser_fail(parser, MESSAGE_NESTED_TOO_DEEPLY,
                    "Some part of your SQL statement is nested too deeply.");
}

const char *parse_identifier(struct parser *parser)
{
    return parser_take(parser, parser_sees_kind(parser, TOKEN_QUOTED_NAME) ? TOKEN_QUOTED_NAME : TOKEN_WORD);
}

struct name parse_name(struct parser *parser)
{
    /* Leading parts may be empty, as in SqlBulkCopy's ..sp_tablecollations_100. */
    struct name name = {.object = parser_sees(parser, ". .") ? NULL : parse_identifier(parser)};

    name.written = name.object ? name.object : "";
    for (int parts = 1; parts < MOST_NAME_PARTS && !parser_sees(parser, ". *") && parser_accept(parser, ".");
         parts++) {
        name.database = name.schema;
        name.schema = name.object;
        name.object = parts == 1 && parser_sees(parser, ".") ? NULL : parse_identifier(parser);
        name.written = arena_printf(parser->arena, "%s.%s", name.written, name.object ? name.object : "");
    }
    return name;
}

bool parse_name_text(const char *text, struct arena *arena, struct name *name)
{
    struct error error = {0};
    struct parser parser = parser_start(text, arena, &error);

    /* Inside a string, a reserved word needs no brackets. */
    for (struct token *token = (struct token *)parser.first; token->kind != TOKEN_END; token++)
        if (token->kind == TOKEN_KEYWORD)
            token->kind = TOKEN_WORD;
    *name = parse_name(&parser);
    return parser_sees_kind(&parser, TOKEN_END) && name->object;
}

int64_t parse_integer(struct parser *parser)
{
    int sign = parser_accept(parser, "-") ? -1 : 1;
    char *end;
    int64_t number = strtoll(parser_take(parser, TOKEN_NUMBER), &end, 10);

    if (*end)
        parser_reject(parser);
    return sign * number;
}

struct expression *parse_list(struct parser *parser, struct expression *(*parse_item)(struct parser *))
{
    struct expression *list = parse_item(parser);

    for (struct expression *last = list; parser_accept(parser, ","); last = last->next)
        last->next = parse_item(parser);
    return list;
}

bool parse_direction(struct parser *parser)
{
    return !parser_accept(parser, "ASC") && parser_accept(parser, "DESC");
}

static struct expression *parse_column_name(struct parser *parser)
{
    struct expression *column =
        parser_new_expression(parser, EXPRESSION_COLUMN, parse_identifier(parser), NULL, NULL);

    column->is_descending = parse_direction(parser);
    return column;
}

struct expression *parse_column_names(struct parser *parser)
{
    parser_expect(parser, "(");
    struct expression *names = parse_list(parser, parse_column_name);
    parser_expect(parser, ")");
    return names;
}

struct expression *parser_new_expression(struct parser *parser, enum expression_kind kind, const char *text,
                                         struct expression *left, struct expression *right)
{
    struct expression *expression = ARENA_NEW(parser->arena, struct expression);

    *expression = (struct expression){.kind = kind, .text = text, .left = left, .right = right};
    return expression;
}
