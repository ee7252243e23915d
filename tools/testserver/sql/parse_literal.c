/* Constants, and the types that T-SQL gives them. */
#include <stdlib.h>
#include <sys/param.h>

#include "data/charset.h"
#include "data/convert.h"
#include "data/exact.h"
#include "sql/parser.h"

#define STYLE_BARE_HEX 2

static struct type number_type(struct parser *parser, const char *text)
{
    const char *significant = text + strspn(text, "0");
    const char *point = strchr(significant, '.');
    size_t digits = strlen(significant) - (point != NULL);

    if (strpbrk(text, "eE"))
        return type_of(TYPE_FLOAT);
    if (!point && strtoll(text, NULL, 10) <= INT32_MAX)
        return type_of(TYPE_INT);
    if (digits > MOST_DIGITS) {
        parser_fail(parser, MESSAGE_NUMBER_OUT_OF_RANGE,
                    "The number '%s' is out of the range for numeric representation (maximum precision 38).",
                    text);
        return type_of(TYPE_INT);
    }

    struct type type = type_decimal((int)MAX(digits, 1), point ? (int)strlen(point + 1) : 0);
    type.id = TYPE_NUMERIC;
    return type;
}

static struct type string_type(enum type_id id, const char *text)
{
    struct buffer encoded = {0};

    charset_encode(type_code_page(type_of(id)), slice_of(text), &encoded);
    struct type type = type_sized(id, (int64_t)encoded.size);
    buffer_free(&encoded);
    return type;
}

struct expression *parse_literal(struct parser *parser)
{
    enum token_kind kind = parser->token->kind;

    if (parser_accept(parser, "NULL"))
        return parser_new_expression(parser, EXPRESSION_LITERAL, NULL, NULL, NULL);
    if (kind < TOKEN_NUMBER || kind > TOKEN_WIDE_STRING || !parser_is_sound(parser))
        return NULL;

    const char *text = parser_take(parser, kind);
    struct expression *literal = parser_new_expression(parser, EXPRESSION_LITERAL, text, NULL, NULL);
    struct buffer scratch = {0};

    if (kind == TOKEN_NUMBER) {
        literal->type = number_type(parser, text);
    } else if (kind == TOKEN_BINARY) {
        text = arena_printf(parser->arena, "%s%s", strlen(text) % 2 ? "0" : "", text + strlen("0x"));
        literal->type = type_sized(TYPE_VARBINARY, (int64_t)strlen(text) / 2);
    } else {
        literal->type = string_type(kind == TOKEN_STRING ? TYPE_VARCHAR : TYPE_NVARCHAR, text);
    }
    literal->value = value_text(slice_of(text));
    if (parser_is_sound(parser))
        convert_value(type_of(TYPE_NVARCHAR), literal->type, STYLE_BARE_HEX, &literal->value, &scratch,
                      parser->error);
    if (scratch.data)
        arena_adopt(parser->arena, scratch.data);
    return literal;
}
