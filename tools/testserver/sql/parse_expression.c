/* Expressions and conditions, by recursive descent from the loosest operator to the tightest. */
#include "sql/parser.h"

#define USUAL_CAST_LENGTH 30

static struct expression *parse_either(struct parser *parser);

static struct expression *parse_cast_type(struct parser *parser, struct expression *cast)
{
    struct definition definition = {0};

    parse_type(parser, &definition, USUAL_CAST_LENGTH);
    if (definition.type.id == TYPE_NULL)
        parser_fail(parser, MESSAGE_UNKNOWN_TYPE, "Type %s is not a defined system type.",
                    definition.alias_type.written);
    cast->type = definition.type;
    return cast;
}

static struct expression *parse_cast(struct parser *parser, const char *opening)
{
    struct expression *cast = parser_new_expression(parser, EXPRESSION_CAST, NULL, NULL, NULL);

    cast->is_try = strstr(opening, "TRY_") != NULL;
    if (strstr(opening, "CAST")) {
        cast->left = parse_expression(parser);
        parser_expect(parser, "AS");
        parse_cast_type(parser, cast);
    } else {
        parse_cast_type(parser, cast);
        parser_expect(parser, ",");
        cast->left = parse_expression(parser);
        if (parser_accept(parser, ","))
            cast->right = parse_expression(parser);
    }
    parser_expect(parser, ")");
    return cast;
}

static struct expression *parse_case(struct parser *parser)
{
    struct expression *choice = parser_new_expression(parser, EXPRESSION_CASE, NULL, NULL, NULL);
    struct expression *subject = parser_sees(parser, "WHEN") ? NULL : parse_expression(parser);
    struct expression **tail = &choice->list;

    do {
        parser_expect(parser, "WHEN");
        struct expression *when = subject ? parser_new_expression(parser, EXPRESSION_COMPARISON, "=", subject,
                                                                  parse_expression(parser))
                                          : parse_condition(parser);
        parser_expect(parser, "THEN");
        *tail = parser_new_expression(parser, EXPRESSION_CASE, NULL, when, parse_expression(parser));
        tail = &(*tail)->next;
    } while (parser_sees(parser, "WHEN"));
    if (parser_accept(parser, "ELSE"))
        choice->right = parse_expression(parser);
    parser_expect(parser, "END");
    return choice;
}

static struct expression *parse_iif(struct parser *parser)
{
    struct expression *choice = parser_new_expression(parser, EXPRESSION_CASE, NULL, NULL, NULL);

    choice->list = parser_new_expression(parser, EXPRESSION_CASE, NULL, parse_condition(parser), NULL);
    parser_expect(parser, ",");
    choice->list->right = parse_expression(parser);
    parser_expect(parser, ",");
    choice->right = parse_expression(parser);
    parser_expect(parser, ")");
    return choice;
}

static struct expression *parse_call(struct parser *parser, const char *name)
{
    struct expression *call = parser_new_expression(parser, EXPRESSION_CALL, name, NULL, NULL);

    parser_expect(parser, "(");
    call->is_distinct = parser_accept(parser, "DISTINCT");
    if (!parser_sees(parser, ")"))
        call->list = parse_list(parser, parse_expression);
    parser_expect(parser, ")");
    return call;
}

static struct expression *parse_subquery(struct parser *parser, enum expression_kind kind)
{
    struct expression *subquery = parser_new_expression(parser, kind, NULL, NULL, NULL);

    parser_expect(parser, "(");
    subquery->query = parse_query(parser);
    parser_expect(parser, ")");
    return subquery;
}

static struct expression *parse_reference(struct parser *parser)
{
    struct name name = parse_name(parser);

    if (parser_sees(parser, "("))
        return parse_call(parser, name.written);

    bool is_star = parser_accept(parser, ". *");
    struct expression *column =
        parser_new_expression(parser, is_star ? EXPRESSION_STAR : EXPRESSION_COLUMN, name.object, NULL, NULL);
    column->qualifier = is_star ? name.object : name.schema;
    return column;
}

static struct expression *parse_primary(struct parser *parser)
{
    struct expression *inner = parse_literal(parser);
    const char *word;

    if (inner)
        return inner;
    if (parser_sees_kind(parser, TOKEN_VARIABLE)) {
        word = parser_take(parser, TOKEN_VARIABLE);
        return parser_new_expression(parser, word[1] == '@' ? EXPRESSION_CALL : EXPRESSION_VARIABLE, word,
                                     NULL, NULL);
    }
    if (parser_sees(parser, "( SELECT"))
        return parse_subquery(parser, EXPRESSION_SUBQUERY);
    if (parser_accept(parser, "EXISTS"))
        return parse_subquery(parser, EXPRESSION_EXISTS);
    if (parser_accept(parser, "(")) {
        inner = parse_either(parser);
        parser_expect(parser, ")");
        return inner;
    }
    if (parser_accept(parser, "$PARTITION .")) {
        inner = parse_call(parser, parse_identifier(parser));
        inner->qualifier = "$PARTITION";
        return inner;
    }
    if (parser_accept(parser, "CASE"))
        return parse_case(parser);
    if (parser_accept(parser, "IIF ("))
        return parse_iif(parser);
    if ((word = PARSER_ACCEPT_ANY(parser, "CAST (", "TRY_CAST (", "CONVERT (", "TRY_CONVERT (")))
        return parse_cast(parser, word);
    if ((word = PARSER_ACCEPT_ANY(parser, "COALESCE", "NULLIF", "LEFT", "RIGHT")))
        return parse_call(parser, word);
    if ((word = PARSER_ACCEPT_ANY(parser, "CURRENT_TIMESTAMP", "SYSTEM_USER", "CURRENT_USER")))
        return parser_new_expression(parser, EXPRESSION_CALL, word, NULL, NULL);
    if ((word = PARSER_ACCEPT_ANY(parser, "*", "DEFAULT")))
        return parser_new_expression(parser, *word == '*' ? EXPRESSION_STAR : EXPRESSION_DEFAULT, word, NULL,
                                     NULL);
    return parse_reference(parser);
}

static struct expression *parse_unary(struct parser *parser)
{
    struct expression *result;

    parser_descend(parser);
    if (parser_accept(parser, "-"))
        result = parser_new_expression(parser, EXPRESSION_NEGATIVE, NULL, parse_unary(parser), NULL);
    else
        result = parser_accept(parser, "+") ? parse_unary(parser) : parse_primary(parser);
    if (parser_accept(parser, "COLLATE")) {
        result = parser_new_expression(parser, EXPRESSION_COLLATE, NULL, result, NULL);
        result->type.collation = parse_collation(parser);
    }
    parser->depth--;
    return result;
}

static struct expression *parse_chain(struct parser *parser, enum expression_kind kind,
                                      const char *const *operators,
                                      struct expression *(*parse_operand)(struct parser *))
{
    struct expression *left = parse_operand(parser);
    const char *found;

    while ((found = parser_accept_any(parser, operators)))
        left = parser_new_expression(parser, kind, found, left, parse_operand(parser));
    return left;
}

static struct expression *parse_product(struct parser *parser)
{
    return parse_chain(parser, EXPRESSION_ARITHMETIC, (const char *const[]){"*", "/", "%", NULL},
                       parse_unary);
}

struct expression *parse_expression(struct parser *parser)
{
    return parse_chain(parser, EXPRESSION_ARITHMETIC, (const char *const[]){"+", "-", "&", "|", "^", NULL},
                       parse_product);
}

static struct expression *parse_between(struct parser *parser, struct expression *subject)
{
    struct expression *low =
        parser_new_expression(parser, EXPRESSION_COMPARISON, ">=", subject, parse_expression(parser));

    parser_expect(parser, "AND");
    return parser_new_expression(
        parser, EXPRESSION_LOGIC, "AND", low,
        parser_new_expression(parser, EXPRESSION_COMPARISON, "<=", subject, parse_expression(parser)));
}

static struct expression *parse_in(struct parser *parser, struct expression *subject)
{
    struct expression *in = parser_new_expression(parser, EXPRESSION_IN, NULL, subject, NULL);

    parser_expect(parser, "(");
    if (parser_sees(parser, "SELECT"))
        in->query = parse_query(parser);
    else
        in->list = parse_list(parser, parse_expression);
    parser_expect(parser, ")");
    return in;
}

static struct expression *parse_predicate(struct parser *parser)
{
    struct expression *result = parse_expression(parser);
    const char *found = PARSER_ACCEPT_ANY(parser, "=", "<>", "!=", "<", "<=", ">", ">=");

    if (found)
        return parser_new_expression(parser, EXPRESSION_COMPARISON, found, result, parse_expression(parser));
    found = PARSER_ACCEPT_ANY(parser, "IS NULL", "IS NOT NULL", "BETWEEN", "NOT BETWEEN", "IN", "NOT IN",
                              "LIKE", "NOT LIKE");
    if (!found)
        return result;
    if (strstr(found, "NULL")) {
        result = parser_new_expression(parser, EXPRESSION_IS_NULL, NULL, result, NULL);
    } else if (strstr(found, "LIKE")) {
        result = parser_new_expression(parser, EXPRESSION_LIKE, NULL, result, parse_expression(parser));
        if (parser_accept(parser, "ESCAPE"))
            result->list = parse_expression(parser);
    } else {
        result = strstr(found, "BETWEEN") ? parse_between(parser, result) : parse_in(parser, result);
    }
    return strstr(found, "NOT") ? parser_new_expression(parser, EXPRESSION_NOT, NULL, result, NULL) : result;
}

static struct expression *parse_negation(struct parser *parser)
{
    bool is_negated = false;

    while (parser_accept(parser, "NOT"))
        is_negated = !is_negated;

    struct expression *predicate = parse_predicate(parser);
    return is_negated ? parser_new_expression(parser, EXPRESSION_NOT, NULL, predicate, NULL) : predicate;
}

static struct expression *parse_conjunction(struct parser *parser)
{
    return parse_chain(parser, EXPRESSION_LOGIC, (const char *const[]){"AND", NULL}, parse_negation);
}

/* Inside parentheses there may be a condition or a value. */
static struct expression *parse_either(struct parser *parser)
{
    return parse_chain(parser, EXPRESSION_LOGIC, (const char *const[]){"OR", NULL}, parse_conjunction);
}

struct expression *parse_condition(struct parser *parser)
{
    struct expression *condition = parse_either(parser);

    if (condition->kind < EXPRESSION_COMPARISON)
        parser_fail(parser, MESSAGE_NOT_A_CONDITION,
                    "An expression of non-boolean type specified in a context where a condition is expected, "
                    "near '%s'.",
                    parser->token->text);
    return condition;
}
