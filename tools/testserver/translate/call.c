/* T-SQL's built-in functions. */
#include <strings.h>
#include <sys/param.h>

#include "data/moment.h"
#include "engine/partition.h"
#include "translate/translate.h"

#define LEAST_AVERAGE_SCALE 6
#define MOST_TEMPLATE_ARGUMENTS 3

/* Two further kinds of result, beside the types. */
enum {
    LIKE_FIRST_ARGUMENT = TYPE_COUNT,
    A_NAME,
};

/* Functions that are a piece of SQLite's SQL. Each argument is converted as its letter says: text, integer,
 * float, datetime2, or as it is; capitals are optional. $1 is the first, and #1 its type. */
static const struct {
    const char *name;
    const char *arguments;
    int result;
    const char *sql;
} templates[] = {
    {"LEN", "t", TYPE_INT, "byte_count(rtrim($1,' '),#1)/2"},
    {"DATALENGTH", "a", TYPE_INT, "byte_count($1,#1)"},
    {"UPPER", "t", LIKE_FIRST_ARGUMENT, "change_case($1,1)"},
    {"LOWER", "t", LIKE_FIRST_ARGUMENT, "change_case($1,0)"},
    {"LTRIM", "t", LIKE_FIRST_ARGUMENT, "ltrim($1,' ')"},
    {"RTRIM", "t", LIKE_FIRST_ARGUMENT, "rtrim($1,' ')"},
    {"TRIM", "t", LIKE_FIRST_ARGUMENT, "trim($1,' ')"},
    {"LEFT", "ti", LIKE_FIRST_ARGUMENT, "substr($1,1,$2)"},
    {"RIGHT", "ti", LIKE_FIRST_ARGUMENT, "substr($1,-($2),$2)"},
    {"SUBSTRING", "aii", LIKE_FIRST_ARGUMENT, "substr($1,$2,$3)"},
    {"REPLACE", "ttt", TYPE_NVARCHAR, "replace($1,$2,$3)"},
    {"REPLICATE", "ti", TYPE_NVARCHAR, "replace(hex(zeroblob($2)),'00',$1)"},
    {"SPACE", "i", TYPE_VARCHAR, "replace(hex(zeroblob($1)),'00',' ')"},
    {"CHARINDEX", "tt", TYPE_INT, "instr(change_case($2,0),change_case($1,0))"},
    {"QUOTENAME", "t", TYPE_NVARCHAR, "'['||replace($1,']',']]')||']'"},
    {"CHAR", "i", TYPE_VARCHAR, "char($1)"},
    {"NCHAR", "i", TYPE_NVARCHAR, "char($1)"},
    {"ASCII", "t", TYPE_INT, "unicode($1)"},
    {"UNICODE", "t", TYPE_INT, "unicode($1)"},
    {"HASHBYTES", "ta", TYPE_VARBINARY, "hash_bytes($1,$2,#2)"},
    {"NEWID", "", TYPE_GUID, "randomblob(16)"},
    {"NEWSEQUENTIALID", "", TYPE_GUID, "randomblob(16)"},
    {"RAND", "", TYPE_FLOAT, "(random()/18446744073709551616.0+0.5)"},
    {"YEAR", "d", TYPE_INT, "calendar($1,0)"},
    {"MONTH", "d", TYPE_INT, "calendar($1,1)"},
    {"DAY", "d", TYPE_INT, "calendar($1,2)"},
    {"SYSUTCDATETIME", "", TYPE_DATETIME2, "now(#0)"},
    {"SYSDATETIME", "", TYPE_DATETIME2, "now(#0)"},
    {"SYSDATETIMEOFFSET", "", TYPE_DATETIMEOFFSET, "now(#0)"},
    {"GETDATE", "", TYPE_DATETIME, "now(#0)"},
    {"GETUTCDATE", "", TYPE_DATETIME, "now(#0)"},
    {"CURRENT_TIMESTAMP", "", TYPE_DATETIME, "now(#0)"},
    {"OBJECT_ID", "tT", TYPE_INT,
     "(SELECT id FROM objects WHERE id=object_id($1) AND kind=upper(ifnull(rtrim($2),kind)))"},
    {"OBJECT_NAME", "i", A_NAME, "(SELECT name FROM objects WHERE id=$1)"},
    {"OBJECT_SCHEMA_NAME", "i", A_NAME,
     "(SELECT s.name FROM objects o JOIN schemas s ON s.id=schema_id WHERE o.id=$1)"},
    {"COL_NAME", "ii", A_NAME, "(SELECT name FROM columns WHERE object_id=$1 AND id=$2)"},
    {"SCHEMA_ID", "", TYPE_INT, "1"},
    {"SCHEMA_ID", "t", TYPE_INT, "(SELECT id FROM schemas WHERE name=$1)"},
    {"SCHEMA_NAME", "", A_NAME, "'dbo'"},
    {"SCHEMA_NAME", "i", A_NAME, "(SELECT name FROM schemas WHERE id=$1)"},
    {"TYPE_NAME", "i", A_NAME, "(SELECT name FROM types WHERE id=$1)"},
    {"TYPE_ID", "t", TYPE_INT, "(SELECT id FROM types WHERE name=$1)"},
    {"DB_NAME", "I", A_NAME, "'" DATABASE_NAME "'"},
    {"DB_ID", "T", TYPE_INT,
     "iif(ifnull($1,'" DATABASE_NAME "')='" DATABASE_NAME "' COLLATE any_case,5,NULL)"},
    {"HAS_PERMS_BY_NAME", "ttt", TYPE_INT, "has_permission(ifnull($1,''),ifnull($2,''),$3)"},
    {"SERVERPROPERTY", "t", TYPE_VARIANT, "server_property($1)"},
    {"DATABASEPROPERTYEX", "tt", TYPE_VARIANT, "server_property($2)"},
    {"COLLATIONPROPERTY", "tt", TYPE_VARIANT, "collation_property($1,$2)"},
    {"SUSER_SNAME", "", A_NAME, "session_value('login')"},
    {"SUSER_NAME", "", A_NAME, "session_value('login')"},
    {"SYSTEM_USER", "", A_NAME, "session_value('login')"},
    {"ORIGINAL_LOGIN", "", A_NAME, "session_value('login')"},
    {"USER_NAME", "", A_NAME, "session_value('user')"},
    {"CURRENT_USER", "", A_NAME, "session_value('user')"},
    {"HOST_NAME", "", A_NAME, "session_value('host')"},
    {"APP_NAME", "", A_NAME, "session_value('program')"},
    {"XACT_STATE", "", TYPE_SMALLINT, "session_value('transaction state')"},
    {"ERROR_NUMBER", "", TYPE_INT, "nullif(session_value('caught number'),0)"},
    {"ERROR_SEVERITY", "", TYPE_INT, "nullif(session_value('caught severity'),0)"},
    {"ERROR_MESSAGE", "", TYPE_NVARCHAR, "nullif(session_value('caught message'),'')"},
    {"SCOPE_IDENTITY", "", TYPE_BIGINT, "session_value('identity')"},
    {"@@IDENTITY", "", TYPE_BIGINT, "session_value('identity')"},
    {"@@TRANCOUNT", "", TYPE_INT, "session_value('transaction depth')"},
    {"@@SPID", "", TYPE_SMALLINT, "session_value('id')"},
    {"@@ROWCOUNT", "", TYPE_INT, "session_value('row count')"},
    {"ROWCOUNT_BIG", "", TYPE_BIGINT, "session_value('row count')"},
    {"@@ERROR", "", TYPE_INT, "session_value('error')"},
    {"@@LOCK_TIMEOUT", "", TYPE_INT, "session_value('lock timeout')"},
    {"@@TEXTSIZE", "", TYPE_INT, "session_value('text size')"},
    {"@@MAX_PRECISION", "", TYPE_TINYINT, "38"},
    {"@@SERVERNAME", "", A_NAME, "'" SERVER_NAME "'"},
    {"@@VERSION", "", A_NAME, "'" SERVER_NAME ", which imitates Microsoft SQL Server 2022 - 16.0.1000.6'"},
};

struct call {
    struct translator *translator;
    const struct expression *syntax;
    struct typed *arguments;
    size_t count;
};

static struct typed converted(const struct call *call, size_t position, struct type type)
{
    return translate_conversion(call->translator, call->arguments[position], type, 0);
}

static struct type template_result(const struct call *call, int result)
{
    if (result != LIKE_FIRST_ARGUMENT)
        return result == A_NAME ? type_sysname() : type_of(result);

    struct type first = call->arguments->type;
    if (type_family(first) == FAMILY_BINARY)
        return type_sized(TYPE_VARBINARY, first.length);
    if (type_family(first) != FAMILY_TEXT)
        return type_of(TYPE_VARCHAR);
    first.id = type_is_wide(first) ? TYPE_NVARCHAR : TYPE_VARCHAR;
    return first;
}

static struct typed expand_template(const struct call *call, size_t which)
{
    static const char letters[] = "tifd";
    static const enum type_id wanted[] = {TYPE_NVARCHAR, TYPE_BIGINT, TYPE_FLOAT, TYPE_DATETIME2};
    struct typed values[1 + MOST_TEMPLATE_ARGUMENTS] = {
        {.type = template_result(call, templates[which].result), .is_nullable = true}};
    struct buffer sql = {0};

    for (size_t i = 0; i < call->count; i++) {
        const char *letter = strchr(letters, templates[which].arguments[i] | ('a' - 'A'));

        values[i + 1] = letter ? converted(call, i, type_of(wanted[letter - letters])) : call->arguments[i];
    }
    for (const char *at = templates[which].sql; *at; at++) {
        const struct typed *value = *at == '$' || *at == '#' ? &values[at[1] - '0'] : NULL;

        if (!value)
            buffer_append_byte(&sql, (uint8_t)*at);
        else if (*at++ == '#')
            buffer_printf(&sql, "%lld", PACKED(value->type));
        else
            buffer_append_text(&sql, value->sql ? value->sql : "NULL");
    }
    values->sql = arena_take(&call->translator->session->arena, &sql);
    return *values;
}

static struct typed translate_count(const struct call *call)
{
    const struct scope *scope = call->translator->scope;
    struct typed count = {.sql = "count(*)",
                          .type =
                              type_of(strcasecmp(call->syntax->text, "COUNT") == 0 ? TYPE_INT : TYPE_BIGINT),
                          .is_nullable = true};

    if (call->syntax->is_distinct)
        count.sql =
            SQL(call->translator, "count(DISTINCT %s)", translate_key(call->translator, *call->arguments));
    else if (call->arguments->is_nullable)
        count.sql = SQL(call->translator, "count(%s)", call->arguments->sql);
    else if (scope->source_count == 1 && scope->sources->table->discarded)
        count.sql = SQL(call->translator, "ifnull(sum(%sweight),0)", scope->sources->prefix);
    return count;
}

static struct typed translate_sum(const struct call *call)
{
    static const enum type_id widest[] = {
        [FAMILY_INTEGER] = TYPE_INT, [FAMILY_MONEY] = TYPE_MONEY, [FAMILY_FLOAT] = TYPE_FLOAT};
    struct type type = call->arguments->type;
    const char *distinct = call->syntax->is_distinct ? "DISTINCT " : "";

    if (!type_is_number(type) || type.id == TYPE_BIT)
        session_fail(call->translator->session, MESSAGE_INVALID_OPERAND,
                     "Operand data type %s is invalid for sum operator.", type_name(type));
    else if (type_family(type) == FAMILY_DECIMAL)
        type = type_decimal(MOST_DIGITS, type.scale);
    else
        type = type_of(MAX(type.id, widest[type_family(type)]));
    if (!type_is_exact(type))
        return (struct typed){SQL(call->translator, "sum(%s%s)", distinct, call->arguments->sql), type, true,
                              NULL};

    struct typed sum = {SQL(call->translator, "exact_sum(%s%s)", distinct, call->arguments->sql),
                        type_decimal(MOST_DIGITS, 0), true, NULL};
    sum.type.scale = type.scale;
    return translate_conversion(call->translator, sum, type, 0);
}

static struct typed translate_average(const struct call *call)
{
    struct typed sum = translate_sum(call);
    struct typed count = {.sql = SQL(call->translator, "count(%s%s)",
                                     call->syntax->is_distinct ? "DISTINCT " : "", call->arguments->sql),
                          .type = type_of(TYPE_INT)};

    return translate_arithmetic(call->translator, '/', sum, count);
}

static struct typed translate_extreme(const struct call *call)
{
    struct typed value = *call->arguments;

    if (value.type.id == TYPE_BIT)
        session_fail(call->translator->session, MESSAGE_INVALID_OPERAND,
                     "Operand data type bit is invalid for %s operator.", call->syntax->text);
    /* A datetimeoffset's bytes start with its key. */
    value.sql =
        SQL(call->translator, "%s(%s)", call->syntax->text,
            value.type.id == TYPE_DATETIMEOFFSET ? value.sql : translate_key(call->translator, value));
    return (struct typed){value.sql, value.type, true, NULL};
}

static struct typed translate_first_present(const struct call *call)
{
    bool is_isnull = strcasecmp(call->syntax->text, "ISNULL") == 0;
    struct typed result = {.sql = "",
                           .is_nullable = !is_isnull ||
                                          (call->arguments[0].is_nullable && call->arguments[1].is_nullable)};

    for (size_t i = 0; i < call->count && !(is_isnull && result.type.id != TYPE_NULL); i++)
        result.type = i == 0 ? call->arguments->type : type_common(result.type, call->arguments[i].type);
    for (size_t i = 0; i < call->count; i++)
        result.sql =
            SQL(call->translator, "%s%s%s", result.sql, i ? "," : "", converted(call, i, result.type).sql);
    result.sql = SQL(call->translator, "coalesce(%s)", result.sql);
    return result;
}

static struct typed translate_nullif(const struct call *call)
{
    const char *same = translate_comparison(call->translator, call->arguments[0], "=", call->arguments[1]);

    return (struct typed){SQL(call->translator, "iif(%s,NULL,%s)", same, call->arguments->sql),
                          call->arguments->type, true, NULL};
}

static struct typed translate_concat(const struct call *call)
{
    struct typed result = {.sql = "''", .type = type_of(TYPE_NVARCHAR)};

    for (size_t i = 0; i < call->count; i++)
        result.sql =
            SQL(call->translator, "%s||ifnull(%s,'')", result.sql, converted(call, i, result.type).sql);
    return result;
}

static struct typed translate_abs(const struct call *call)
{
    struct translator *translator = call->translator;
    struct typed value = *call->arguments;
    struct typed zero = {.sql = "0", .type = type_of(TYPE_TINYINT)};
    struct typed negated =
        translate_conversion(translator, translate_arithmetic(translator, '-', zero, value), value.type, 0);

    return (struct typed){SQL(translator, "iif(%s,%s,%s)", translate_comparison(translator, value, "<", zero),
                              negated.sql, value.sql),
                          value.type, true, NULL};
}

/* The ticks in the unit that a DATEADD or DATEDIFF names first. */
static long long ticks_per_unit(const struct call *call)
{
    static const struct {
        const char *name;
        int64_t ticks;
    } units[] = {
        {"day", TICKS_PER_DAY},
        {"hour", 60 * TICKS_PER_MINUTE},
        {"minute", TICKS_PER_MINUTE},
        {"second", TICKS_PER_SECOND},
        {"millisecond", TICKS_PER_SECOND / 1000},
        {"microsecond", TICKS_PER_SECOND / 1000000},
    };
    const struct expression *unit = call->syntax->list;

    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (unit->kind == EXPRESSION_COLUMN && strcasecmp(unit->text, units[i].name) == 0)
            return units[i].ticks;
    session_fail(call->translator->session, MESSAGE_SYNTAX,
                 "The first argument of %s must be a unit from microsecond to day.", call->syntax->text);
    return 1;
}

static struct typed translate_dateadd(const struct call *call)
{
    struct type type = call->arguments[2].type;
    struct typed moved = converted(call, 2, type_of(TYPE_DATETIME2));

    moved.sql = SQL(call->translator, "(%s+%s*%lld)", moved.sql, converted(call, 1, type_of(TYPE_INT)).sql,
                    ticks_per_unit(call));
    return translate_conversion(call->translator, moved,
                                type_family(type) == FAMILY_MOMENT ? type : type_of(TYPE_DATETIME), 0);
}

static struct typed translate_datediff(const struct call *call)
{
    long long unit = ticks_per_unit(call);
    struct typed count = {SQL(call->translator, "(%s/%lld-%s/%lld)",
                              converted(call, 2, type_of(TYPE_DATETIME2)).sql, unit,
                              converted(call, 1, type_of(TYPE_DATETIME2)).sql, unit),
                          type_of(TYPE_BIGINT), true, NULL};

    return strchr(call->syntax->text, '_')
               ? count
               : translate_conversion(call->translator, count, type_of(TYPE_INT), 0);
}

enum {
    IS_AGGREGATE = 1,
    FIRST_MAY_BE_STAR = 2,
    FIRST_IS_UNIT = 4,
};

/* Functions whose types depend on their arguments'. */
static const struct special {
    const char *name;
    size_t least;
    size_t most;
    unsigned traits;
    struct typed (*translate)(const struct call *call);
} specials[] = {
    {"COUNT", 1, 1, IS_AGGREGATE | FIRST_MAY_BE_STAR, translate_count},
    {"COUNT_BIG", 1, 1, IS_AGGREGATE | FIRST_MAY_BE_STAR, translate_count},
    {"SUM", 1, 1, IS_AGGREGATE, translate_sum},
    {"AVG", 1, 1, IS_AGGREGATE, translate_average},
    {"MIN", 1, 1, IS_AGGREGATE, translate_extreme},
    {"MAX", 1, 1, IS_AGGREGATE, translate_extreme},
    {"ISNULL", 2, 2, 0, translate_first_present},
    {"COALESCE", 2, SIZE_MAX, 0, translate_first_present},
    {"NULLIF", 2, 2, 0, translate_nullif},
    {"CONCAT", 2, SIZE_MAX, 0, translate_concat},
    {"ABS", 1, 1, 0, translate_abs},
    {"DATEADD", 3, 3, FIRST_IS_UNIT, translate_dateadd},
    {"DATEDIFF", 3, 3, FIRST_IS_UNIT, translate_datediff},
    {"DATEDIFF_BIG", 3, 3, FIRST_IS_UNIT, translate_datediff},
};

static void translate_arguments(struct call *call, unsigned traits)
{
    const struct expression *argument = call->syntax->list;

    for (size_t i = 0; i < call->count; i++, argument = argument->next)
        if (i == 0 &&
            (traits & FIRST_IS_UNIT || (traits & FIRST_MAY_BE_STAR && argument->kind == EXPRESSION_STAR)))
            call->arguments[i] = (struct typed){.sql = "1"};
        else
            call->arguments[i] = translate_value(call->translator, argument);
}

static struct typed translate_special(struct call *call, const struct special *special)
{
    struct scope *scope = call->translator->scope;

    if (!(special->traits & IS_AGGREGATE)) {
        translate_arguments(call, special->traits);
        return special->translate(call);
    }
    if (!scope) {
        session_fail(call->translator->session, MESSAGE_SYNTAX,
                     "An aggregate may not appear outside a query.");
        return (struct typed){.sql = "NULL"};
    }

    const char *ungrouped = scope->ungrouped;
    translate_arguments(call, special->traits);
    scope->ungrouped = ungrouped;
    scope->has_aggregate = true;
    return special->translate(call);
}

struct typed translate_call(struct translator *translator, const struct expression *syntax)
{
    struct call call = {translator, syntax, NULL, expression_count(syntax->list)};
    bool is_known = false;

    if (syntax->qualifier && call.count == 1)
        return partition_translate(translator, syntax->text, translate_value(translator, syntax->list));
    call.arguments = arena_zeroed(&translator->session->arena, call.count, sizeof *call.arguments);
    for (size_t i = 0; i < COUNT_OF(specials); i++)
        if (strcasecmp(syntax->text, specials[i].name) == 0) {
            if (call.count >= specials[i].least && call.count <= specials[i].most)
                return translate_special(&call, &specials[i]);
            is_known = true;
        }
    for (size_t i = 0; i < COUNT_OF(templates); i++)
        if (strcasecmp(syntax->text, templates[i].name) == 0) {
            if (call.count >= strcspn(templates[i].arguments, "TI") &&
                call.count <= strlen(templates[i].arguments)) {
                translate_arguments(&call, 0);
                return expand_template(&call, i);
            }
            is_known = true;
        }
    if (is_known)
        session_fail(translator->session, MESSAGE_ARGUMENT_COUNT,
                     "The %s function cannot take %zu arguments.", syntax->text, call.count);
    session_fail(translator->session, MESSAGE_UNKNOWN_FUNCTION,
                 "'%s' is not a recognized built-in function name.", syntax->text);
    return (struct typed){.sql = "NULL"};
}
