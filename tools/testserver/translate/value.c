/* Expressions that have a value. */
#include <sys/param.h>

#include "data/convert.h"
#include "translate/translate.h"

#define DEEPEST_EXPRESSION 900
#define LEAST_QUOTIENT_SCALE 6

static const struct typed null = {.sql = "NULL", .is_nullable = true};

struct typed translate_literal(struct translator *translator, struct type type, struct value value)
{
    static const char digits[] = "0123456789ABCDEF";
    struct buffer sql = {0};

    if (value.kind == VALUE_NULL) {
        buffer_append_text(&sql, "NULL");
    } else if (value.kind == VALUE_INTEGER) {
        buffer_printf(&sql, "%lld", (long long)value.integer);
    } else if (value.kind == VALUE_REAL) {
        /* SQLite does not read every decimal fraction to the nearest double. */
        buffer_printf(&sql, "real_from_bits(%lld)",
                      (long long)bytes_load((const uint8_t *)&value.real, sizeof value.real));
    } else {
        buffer_append_text(&sql, value.kind == VALUE_TEXT ? "CAST(x'" : "x'");
        for (size_t i = 0; i < value.bytes.size; i++)
            buffer_append(&sql, (char[]){digits[value.bytes.data[i] >> 4], digits[value.bytes.data[i] & 0xF]},
                          2);
        buffer_append_text(&sql, value.kind == VALUE_TEXT ? "' AS TEXT)" : "'");
    }
    return (struct typed){arena_take(&translator->session->arena, &sql), type, value.kind == VALUE_NULL,
                          NULL};
}

/* Whether every value of one type is held in the same form by the other. */
static bool widens_freely(struct type from, struct type to)
{
    if (from.id == TYPE_NULL || type_pack(from) == type_pack(to))
        return true;
    if (type_family(from) != type_family(to) || (size_t)to.length < (size_t)from.length)
        return false;
    if (type_family(to) == FAMILY_TEXT)
        return to.id == TYPE_NVARCHAR && (to.length == LENGTH_MAX || type_is_wide(from));
    return (type_family(to) == FAMILY_INTEGER && to.id != TYPE_BIT) || to.id == TYPE_VARBINARY;
}

static struct typed convert(struct translator *translator, struct typed value, struct type type,
                            const char *style, bool is_try)
{
    if (!widens_freely(value.type, type))
        value.sql = SQL(translator, "%sconvert(%s,%lld,%lld,%s)", is_try ? "try_" : "", value.sql,
                        PACKED(value.type), PACKED(type), style);
    return (struct typed){value.sql, type, value.is_nullable, NULL};
}

struct typed translate_conversion(struct translator *translator, struct typed value, struct type type,
                                  int style)
{
    if (session_is_sound(translator->session))
        convert_check(value.type, type, false, &translator->session->error);
    return convert(translator, value, type, SQL(translator, "%d", style), false);
}

static struct typed translate_cast(struct translator *translator, const struct expression *cast)
{
    struct typed value = translate_value(translator, cast->left);
    struct type type = cast->type;
    const char *style = "0";

    if (cast->right)
        style =
            translate_conversion(translator, translate_value(translator, cast->right), type_of(TYPE_INT), 0)
                .sql;
    if (type_has_length(type) && type.collation && value.type.collation)
        type.collation = value.type.collation;
    if (session_is_sound(translator->session))
        convert_check(value.type, type, true, &translator->session->error);
    value.is_nullable = true;
    return convert(translator, value, type, style, cast->is_try);
}

struct typed translate_column(struct bound_source *source, const struct column *column, struct arena *arena)
{
    source->is_read = true;
    return (struct typed){arena_printf(arena, "%sc%d", source->prefix, column->id), column->type,
                          column->is_nullable || source->is_optional, column};
}

static struct typed translate_reference(struct translator *translator, const struct expression *reference)
{
    struct session *session = translator->session;
    struct typed found = {0};

    for (struct scope *scope = translator->scope; scope && !found.sql; scope = scope->outer)
        for (size_t i = 0; i < scope->source_count; i++) {
            struct bound_source *source = &scope->sources[i];
            const struct column *column = table_find_column(source->table, reference->text);

            if (reference->qualifier && !collation_same_name(reference->qualifier, source->name))
                continue;
            if (!*reference->text) {
                source->is_read = true;
                return (struct typed){.sql = SQL(translator, "%srowid", source->prefix),
                                      .type = type_of(TYPE_BIGINT)};
            }
            if (!column)
                continue;
            if (found.sql)
                session_fail(session, MESSAGE_AMBIGUOUS_COLUMN, "Ambiguous column name '%s'.",
                             reference->text);
            found = translate_column(source, column, &session->arena);
            scope->ungrouped = column->name;
        }
    if (!found.sql)
        session_fail(session, MESSAGE_INVALID_COLUMN, "Invalid column name '%s'.", reference->text);
    return found.sql ? found : null;
}

static struct typed translate_variable(struct translator *translator, const struct expression *reference)
{
    const struct variable *variable = session_variable(translator->session, reference->text);
    struct typed value = variable ? translate_literal(translator, variable->type, variable->value) : null;

    value.is_nullable = true;
    return value;
}

static struct type decimal_result(char operation, struct type left, struct type right)
{
    int left_whole = left.precision - left.scale;
    int right_whole = right.precision - right.scale;
    int scale = MAX(left.scale, right.scale);

    if (operation == '*')
        return type_decimal_result(left_whole + right_whole + 1, left.scale + right.scale);
    if (operation == '/')
        return type_decimal_result(left_whole + right.scale,
                                   MAX(LEAST_QUOTIENT_SCALE, left.scale + right.precision + 1));
    if (operation == '%')
        return type_decimal_result(MIN(left_whole, right_whole), scale);
    return type_decimal(MIN(MAX(left_whole, right_whole) + scale + 1, MOST_DIGITS),
                        type_common(left, right).scale);
}

static struct typed concatenate(struct translator *translator, struct typed left, struct typed right,
                                struct type type)
{
    bool is_text = type_family(type) == FAMILY_TEXT;
    int length = left.type.length * (1 + type_is_wide(type) - type_is_wide(left.type)) +
                 right.type.length * (1 + type_is_wide(type) - type_is_wide(right.type));
    struct type result = type_sized(!is_text             ? TYPE_VARBINARY
                                    : type_is_wide(type) ? TYPE_NVARCHAR
                                                         : TYPE_VARCHAR,
                                    type.length == LENGTH_MAX ? LENGTH_MAX : length);

    result.collation = type.collation;
    return (struct typed){SQL(translator, is_text ? "%s||%s" : "CAST(%s||%s AS BLOB)", left.sql, right.sql),
                          result, left.is_nullable || right.is_nullable, NULL};
}

struct typed translate_arithmetic(struct translator *translator, char operation, struct typed left,
                                  struct typed right)
{
    struct type type = type_common(left.type, right.type);

    if (type_has_length(type) && operation == '+')
        return concatenate(translator, left, right, type);
    if (!type_is_number(type) ||
        (strchr("&|^", operation) ? type_family(type) != FAMILY_INTEGER : type.id == TYPE_BIT) ||
        (operation == '%' && !type_is_exact(type)))
        session_fail(translator->session, MESSAGE_INVALID_OPERAND,
                     "Operand data type %s is invalid for the %c operator.", type_name(type), operation);
    if (!type_is_exact(left.type) || !type_is_exact(type))
        left = translate_conversion(translator, left, type, 0);
    if (!type_is_exact(right.type) || !type_is_exact(type))
        right = translate_conversion(translator, right, type, 0);
    if (type_family(type) == FAMILY_DECIMAL)
        type = decimal_result(operation, left.type, right.type);
    return (struct typed){SQL(translator, "calculate(%s,%s,%d,%lld,%lld,%lld)", left.sql, right.sql,
                              operation, PACKED(left.type), PACKED(right.type), PACKED(type)),
                          type, true, NULL};
}

/* Beside a decimal, an integer constant counts as having only the digits it is written with. */
static struct typed as_operand(struct translator *translator, const struct expression *expression)
{
    struct typed operand = translate_value(translator, expression);

    if (expression->kind == EXPRESSION_LITERAL && operand.type.id == TYPE_INT)
        operand.type.precision = (uint8_t)strlen(operand.sql);
    return operand;
}

static struct typed translate_binary(struct translator *translator, const struct expression *expression)
{
    struct typed left = as_operand(translator, expression->left);
    struct typed result = translate_arithmetic(translator, expression->text[0], left,
                                               as_operand(translator, expression->right));

    if (result.type.id == TYPE_INT)
        result.type = type_of(TYPE_INT);
    return result;
}

static struct typed translate_negative(struct translator *translator, const struct expression *expression)
{
    struct typed value = translate_value(translator, expression->left);
    struct typed product = translate_arithmetic(translator, '*', value,
                                                (struct typed){.sql = "-1", .type = type_of(TYPE_SMALLINT)});

    if (type_family(value.type) == FAMILY_DECIMAL) {
        product.type = value.type;
        product.sql = SQL(translator, "calculate(0,%s,%d,%lld,%lld,%lld)", value.sql, '-',
                          PACKED(type_of(TYPE_INT)), PACKED(value.type), PACKED(value.type));
    }
    product.is_nullable = value.is_nullable;
    return product;
}

static struct typed translate_collate(struct translator *translator, const struct expression *expression)
{
    struct typed value = translate_value(translator, expression->left);
    struct type type = value.type;

    if (type_family(type) != FAMILY_TEXT) {
        session_fail(translator->session, MESSAGE_INVALID_COLLATION,
                     "Expression type %s is invalid for COLLATE clause.", type_name(type));
        return null;
    }
    type.collation = expression->type.collation;
    return translate_conversion(translator, value, type, 0);
}

static struct typed translate_case(struct translator *translator, const struct expression *choice)
{
    struct typed *results =
        arena_zeroed(&translator->session->arena, expression_count(choice->list), sizeof *results);
    struct typed otherwise = choice->right ? translate_value(translator, choice->right) : null;
    struct typed whole = {.type = otherwise.type, .is_nullable = otherwise.is_nullable};
    struct buffer sql = {0};
    size_t i = 0;

    for (const struct expression *branch = choice->list; branch; branch = branch->next, i++) {
        results[i] = translate_value(translator, branch->right);
        whole.type = type_common(whole.type, results[i].type);
        whole.is_nullable |= results[i].is_nullable;
    }
    buffer_append_text(&sql, "CASE");
    i = 0;
    for (const struct expression *branch = choice->list; branch; branch = branch->next, i++)
        buffer_printf(&sql, " WHEN %s THEN %s", translate_condition(translator, branch->left),
                      translate_conversion(translator, results[i], whole.type, 0).sql);
    buffer_printf(&sql, " ELSE %s END", translate_conversion(translator, otherwise, whole.type, 0).sql);
    whole.sql = arena_take(&translator->session->arena, &sql);
    return whole;
}

static struct typed translate_subquery(struct translator *translator, const struct expression *expression)
{
    const struct table *result = translate_query(translator, expression->query);

    if (result->column_count != 1) {
        session_fail(translator->session, MESSAGE_SUBQUERY_COLUMNS,
                     "Only one expression can be specified in the select list when the subquery is not "
                     "introduced with EXISTS.");
        return null;
    }
    return (struct typed){SQL(translator, "(SELECT only_value(c1,count(*)) FROM %s)", result->rows_sql),
                          result->columns->type, true, NULL};
}

static struct typed translate_constant(struct translator *translator, const struct expression *literal)
{
    return translate_literal(translator, literal->type, literal->value);
}

static bool is_group(const struct scope *scope, const char *sql)
{
    for (size_t i = 0; i < scope->group_count; i++)
        if (strcmp(scope->groups[i], sql) == 0)
            return true;
    return false;
}

struct typed translate_value(struct translator *translator, const struct expression *expression)
{
    static struct typed (*const translators[EXPRESSION_EXISTS + 1])(struct translator *,
                                                                    const struct expression *) = {
        [EXPRESSION_LITERAL] = translate_constant,  [EXPRESSION_VARIABLE] = translate_variable,
        [EXPRESSION_COLUMN] = translate_reference,  [EXPRESSION_ARITHMETIC] = translate_binary,
        [EXPRESSION_NEGATIVE] = translate_negative, [EXPRESSION_COLLATE] = translate_collate,
        [EXPRESSION_CAST] = translate_cast,         [EXPRESSION_CASE] = translate_case,
        [EXPRESSION_CALL] = translate_call,         [EXPRESSION_SUBQUERY] = translate_subquery,
    };
    struct scope *scope = translator->scope;
    const char *ungrouped = scope ? scope->ungrouped : NULL;

    if (!translators[expression->kind])
        session_fail(translator->session, MESSAGE_SYNTAX, "Incorrect syntax near '%s'.",
                     expression->text ? expression->text : ")");
    if (translator->depth > DEEPEST_EXPRESSION)
        session_fail(translator->session, MESSAGE_NESTED_TOO_DEEPLY,
                     "Some part of your SQL statement is nested too deeply.");
    if (!translators[expression->kind] || !session_is_sound(translator->session))
        return null;

    translator->depth++;
    struct typed value = translators[expression->kind](translator, expression);
    translator->depth--;
    if (scope && is_group(scope, value.sql))
        scope->ungrouped = ungrouped;
    return value;
}

struct translator translator_for_table(struct session *session, const struct table *table)
{
    struct scope *scope = ARENA_NEW(&session->arena, struct scope);

    scope->sources = ARENA_NEW(&session->arena, struct bound_source);
    scope->sources[scope->source_count++] =
        (struct bound_source){.table = table, .name = table->name, .prefix = ""};
    return (struct translator){.session = session, .scope = scope};
}

struct value translate_evaluate(struct session *session, const struct expression *expression,
                                struct type *type)
{
    struct translator translator = {.session = session};
    struct typed typed = translate_value(&translator, expression);
    struct value value = {0};

    if (type->id == TYPE_NULL)
        *type = typed.type;

    sqlite3_stmt *rows =
        store_query(session, "SELECT %s", translate_conversion(&translator, typed, *type, 0).sql);
    if (store_next(session, rows))
        value = store_column_copy(session, rows, 0);
    sqlite3_finalize(rows);
    return value;
}
