/* Expressions that are true, false or unknown. */
#include "base/memory.h"
#include "translate/translate.h"

#define DEEPEST_CONDITION 900
#define TERMS_IN_GROUP 100

static bool ignores_case(struct type type)
{
    return (type.collation & COLLATION_CI) != 0;
}

const char *translate_key(struct translator *translator, struct typed value)
{
    if (!type_is_comparable(value.type))
        session_fail(translator->session, MESSAGE_NOT_COMPARABLE,
                     "The %s data type cannot be compared or sorted.", type_name(value.type));
    if (value.type.id == TYPE_DATETIMEOFFSET)
        return SQL(translator, "substr(%s,1,8)", value.sql);
    if (type_family(value.type) == FAMILY_TEXT)
        return SQL(translator, "(%s) COLLATE %s", value.sql,
                   ignores_case(value.type) ? "any_case" : "exact_case");
    return value.sql;
}

/* Text is compared as it is: converting it could only pad it, or lose characters. */
static const char *key_as(struct translator *translator, struct typed value, struct type type)
{
    if (type_family(value.type) == FAMILY_TEXT && type_family(type) == FAMILY_TEXT)
        value.type = type;
    return translate_key(translator, translate_conversion(translator, value, type, 0));
}

const char *translate_comparison(struct translator *translator, struct typed left, const char *comparison,
                                 struct typed right)
{
    struct type type = type_common(left.type, right.type);

    return SQL(translator, "%s %s %s", key_as(translator, left, type), comparison,
               key_as(translator, right, type));
}

static const char *translate_in(struct translator *translator, const struct expression *in)
{
    struct typed subject = translate_value(translator, in->left);
    struct typed *members =
        arena_zeroed(&translator->session->arena, expression_count(in->list) + 1, sizeof *members);
    struct type type = subject.type;
    const char *ending = "";
    struct buffer sql = {0};
    size_t count = 0;

    if (in->query) {
        const struct table *result = translate_query(translator, in->query);

        if (result->column_count != 1)
            session_fail(translator->session, MESSAGE_SUBQUERY_COLUMNS,
                         "Only one expression can be specified in the select list of IN.");
        members[count++] = (struct typed){.sql = "c1", .type = result->columns->type};
        ending = SQL(translator, " FROM %s", result->rows_sql);
    }
    for (const struct expression *member = in->list; member; member = member->next)
        members[count++] = translate_value(translator, member);
    for (size_t i = 0; i < count; i++)
        type = type_common(type, members[i].type);
    buffer_printf(&sql, "%s IN (%s", key_as(translator, subject, type), in->query ? "SELECT " : "");
    for (size_t i = 0; i < count; i++)
        buffer_printf(&sql, "%s%s", i ? "," : "", key_as(translator, members[i], type));
    buffer_printf(&sql, "%s)", ending);
    return arena_take(&translator->session->arena, &sql);
}

static const char *as_text(struct translator *translator, struct typed value)
{
    return translate_conversion(translator, value, type_of(TYPE_NVARCHAR), 0).sql;
}

static const char *translate_like(struct translator *translator, const struct expression *like)
{
    struct typed text = translate_value(translator, like->left);

    return SQL(translator, "text_like(%s,%s,%s,%d)", as_text(translator, text),
               as_text(translator, translate_value(translator, like->right)),
               like->list ? as_text(translator, translate_value(translator, like->list)) : "''",
               ignores_case(text.type));
}

/* EXISTS reads no column, which lets it see rows that were discarded. */
static const char *translate_exists(struct translator *translator, const struct expression *exists)
{
    struct query query = *exists->query;
    struct expression constant = {.kind = EXPRESSION_LITERAL};

    if (query.columns->kind == EXPRESSION_STAR && !query.next)
        query.columns = &constant;
    return SQL(translator, "EXISTS %s", translate_query(translator, &query)->rows_sql);
}

/* A chain of ANDs or ORs may be long, and SQLite takes neither deep parentheses nor a deep tree,
 * so it is written flat, in groups. */
static const char *translate_logic(struct translator *translator, const struct expression *chain)
{
    const char *word = chain->text;
    const char **terms = NULL; /* last first */
    size_t count = 0;
    struct buffer sql = {0};

    for (; chain->kind == EXPRESSION_LOGIC && strcmp(chain->text, word) == 0; chain = chain->left) {
        terms = memory_room_for_next(terms, count, sizeof *terms);
        terms[count++] = translate_condition(translator, chain->right);
    }

    bool is_grouped = count >= TERMS_IN_GROUP;
    buffer_printf(&sql, "(%s%s", is_grouped ? "(" : "", translate_condition(translator, chain));
    for (; count > 0; count--)
        buffer_printf(&sql, count % TERMS_IN_GROUP ? " %s %s" : ") %s (%s", word, terms[count - 1]);
    buffer_append_text(&sql, is_grouped ? "))" : ")");
    free(terms);
    return arena_take(&translator->session->arena, &sql);
}

static const char *translate_by_kind(struct translator *translator, const struct expression *condition)
{
    struct typed left;

    switch (condition->kind) {
    case EXPRESSION_COMPARISON:
        left = translate_value(translator, condition->left);
        return translate_comparison(translator, left, condition->text,
                                    translate_value(translator, condition->right));
    case EXPRESSION_LOGIC:
        return translate_logic(translator, condition);
    case EXPRESSION_NOT:
        return SQL(translator, "NOT (%s)", translate_condition(translator, condition->left));
    case EXPRESSION_IS_NULL:
        return SQL(translator, "%s IS NULL", translate_value(translator, condition->left).sql);
    case EXPRESSION_IN:
        return translate_in(translator, condition);
    case EXPRESSION_LIKE:
        return translate_like(translator, condition);
    case EXPRESSION_EXISTS:
        return translate_exists(translator, condition);
    default:
        session_fail(
            translator->session, MESSAGE_NOT_A_CONDITION,
            "An expression of non-boolean type specified in a context where a condition is expected.");
        return "0";
    }
}

const char *translate_condition(struct translator *translator, const struct expression *expression)
{
    const char *sql = "0";

    if (++translator->depth > DEEPEST_CONDITION)
        session_fail(translator->session, MESSAGE_NESTED_TOO_DEEPLY,
                     "Some part of your SQL statement is nested too deeply.");
    else
        sql = translate_by_kind(translator, expression);
    translator->depth--;
    return sql;
}
