#include "engine/builtin.h"

#include <math.h>
#include <openssl/evp.h>
#include <wctype.h>

#include "base/memory.h"
#include "data/charset.h"
#include "data/convert.h"
#include "data/exact.h"
#include "data/moment.h"
#include "engine/store.h"

#define YEAR_ZERO_OF_TM 1900

static const struct value null;

/* Hands the session's error to SQLite, which ends the statement. */
static void set_result(sqlite3_context *context, const struct session *session, struct value value)
{
    const char *bytes = value.bytes.data ? (const char *)value.bytes.data : "";

    if (!session_is_sound(session))
        sqlite3_result_error(context, "", 0);
    else if (value.kind == VALUE_INTEGER)
        sqlite3_result_int64(context, value.integer);
    else if (value.kind == VALUE_REAL)
        sqlite3_result_double(context, value.real);
    else if (value.kind == VALUE_TEXT)
        sqlite3_result_text64(context, bytes, value.bytes.size, SQLITE_TRANSIENT,
                              SQLITE_UTF8); // NOLINT(performance-no-int-to-ptr): SQLite's macro
    else if (value.kind == VALUE_BYTES)
        sqlite3_result_blob64(context, bytes, value.bytes.size,
                              SQLITE_TRANSIENT); // NOLINT(performance-no-int-to-ptr): SQLite's macro
    else
        sqlite3_result_null(context);
}

static struct value convert_into(struct builtin_call *call, struct error *error)
{
    struct value value = call->arguments[0];

    return convert_value(builtin_type(call, 1), builtin_type(call, 2), (int)call->arguments[3].integer,
                         &value, &call->scratch, error)
               ? value
               : null;
}

static struct value convert(struct builtin_call *call)
{
    return convert_into(call, &call->session->error);
}

static struct value try_convert(struct builtin_call *call)
{
    struct error ignored;

    return convert_into(call, &ignored);
}

static struct value overflow(struct session *session, struct type type)
{
    session_fail(session, MESSAGE_OVERFLOW,
                 "Arithmetic overflow error converting expression to data type %s.", type_name(type));
    return null;
}

static double calculate_real(char operation, double left, double right)
{
    return operation == '+'   ? left + right
           : operation == '-' ? left - right
           : operation == '*' ? left * right
                              : left / right;
}

/* (left, right, operation, left type, right type, result type) */
static struct value calculate(struct builtin_call *call)
{
    char operation = (char)call->arguments[2].integer;
    struct type type = builtin_type(call, 5);
    struct exact left = exact_from_value(builtin_type(call, 3), call->arguments[0]);
    struct exact right = exact_from_value(builtin_type(call, 4), call->arguments[1]);
    struct exact result;
    struct value value;

    if ((operation == '/' || operation == '%') && right.units == 0 && call->arguments[1].real == 0) {
        session_fail(call->session, MESSAGE_DIVIDE_BY_ZERO, "Divide by zero error encountered.");
        return null;
    }
    if (!type_is_exact(type)) {
        double real = calculate_real(operation, call->arguments[0].real, call->arguments[1].real);

        value = value_real(type.id == TYPE_REAL ? (float)real : real);
        return isfinite(value.real) ? value : overflow(call->session, type);
    }
    return exact_calculate(operation, left, right, type.scale, &result) &&
                   exact_to_value(result, type, &call->scratch, &value)
               ? value
               : overflow(call->session, type);
}

static struct value real_from_bits(struct builtin_call *call)
{
    double real;

    memcpy(&real, &call->arguments[0].integer, sizeof real);
    return value_real(real);
}

static struct value text_like(struct builtin_call *call)
{
    struct slice escape = call->arguments[2].bytes;

    return value_integer(collation_like(call->arguments[0].bytes, call->arguments[1].bytes,
                                        escape.size ? charset_next(&escape) : 0, call->arguments[3].integer));
}

static struct value byte_count(struct builtin_call *call)
{
    field_write_bare(builtin_type(call, 1), call->arguments[0], &call->scratch);
    return value_integer((int64_t)call->scratch.size);
}

static struct value change_case(struct builtin_call *call)
{
    for (struct slice text = call->arguments[0].bytes; text.size > 0;) {
        wint_t character = charset_next(&text);

        buffer_printf(&call->scratch, "%lc",
                      call->arguments[1].integer ? towupper(character) : towlower(character));
    }
    return value_text(buffer_slice(&call->scratch));
}

static struct value hash_bytes(struct builtin_call *call)
{
    static const char *const algorithms[][2] = {
        {"MD5", "MD5"}, {"SHA1", "SHA1"}, {"SHA2_256", "SHA256"}, {"SHA2_512", "SHA512"}};
    size_t size = 0;

    field_write_bare(builtin_type(call, 2), call->arguments[1], &call->scratch);

    uint8_t *hash = buffer_reserve(&call->scratch, EVP_MAX_MD_SIZE);
    for (size_t i = 0; i < COUNT_OF(algorithms); i++)
        if (collation_same_name(builtin_text(call, 0), algorithms[i][0]))
            EVP_Q_digest(NULL, algorithms[i][1], NULL, call->scratch.data, call->scratch.size, hash, &size);
    return size ? value_bytes((struct slice){hash, size}) : null;
}

static struct value calendar(struct builtin_call *call)
{
    struct tm date = moment_calendar((struct moment){call->arguments[0].integer, 0});
    int parts[] = {date.tm_year + YEAR_ZERO_OF_TM, date.tm_mon + 1, date.tm_mday};

    return value_integer(parts[call->arguments[1].integer]);
}

static struct value now(struct builtin_call *call)
{
    struct value value = null;

    moment_to_value(moment_now(), builtin_type(call, 0), &call->scratch, &value);
    return value;
}

static const struct builtin operations[] = {
    {"convert", 4, true, convert},
    {"try_convert", 4, true, try_convert},
    {"calculate", 6, true, calculate},
    {"real_from_bits", 1, true, real_from_bits},
    {"text_like", 4, true, text_like},
    {"byte_count", 2, true, byte_count},
    {"change_case", 2, true, change_case},
    {"hash_bytes", 3, true, hash_bytes},
    {"calendar", 2, true, calendar},
    {"now", 1, false, now},
    {0},
};

struct binding {
    struct session *session;
    const struct builtin *builtin;
};

static void dispatch(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    const struct binding *binding = sqlite3_user_data(context);
    struct builtin_call call = {.session = binding->session};

    for (int i = 0; i < count; i++)
        if ((call.arguments[i] = store_value(arguments[i])).kind == VALUE_NULL)
            return;
    set_result(context, call.session, binding->builtin->run(&call));
    buffer_free(&call.scratch);
}

/* SQLite aligns an aggregate's memory to 8 bytes only. */
struct __attribute__((packed)) sum {
    exact_units units;
};

static void add_to_sum(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    struct value value = store_value(arguments[count - 1]);
    struct sum *sum = value.kind == VALUE_NULL ? NULL : sqlite3_aggregate_context(context, sizeof *sum);
    struct session *session = sqlite3_user_data(context);
    exact_units total;

    if (!sum)
        return;
    if (__builtin_add_overflow(sum->units, exact_from_value(type_of(TYPE_DECIMAL), value).units, &total))
        set_result(context, session, overflow(session, type_of(TYPE_NUMERIC)));
    sum->units = total;
}

/* The sum of the units, as a decimal(38): the translator knows its scale. */
static void finish_sum(sqlite3_context *context)
{
    const struct sum *sum = sqlite3_aggregate_context(context, 0);
    struct session *session = sqlite3_user_data(context);
    struct buffer scratch = {0};
    struct value value = null;

    if (sum && !exact_to_value((struct exact){sum->units, 0}, type_decimal(MOST_DIGITS, 0), &scratch, &value))
        overflow(session, type_of(TYPE_NUMERIC));
    set_result(context, session, value);
    buffer_free(&scratch);
}

/* (a subquery's value, its number of rows) */
static void only_value(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    struct session *session = sqlite3_user_data(context);

    if (sqlite3_value_int64(arguments[count - 1]) > 1)
        session_fail(session, MESSAGE_SUBQUERY_ROWS,
                     "Subquery returned more than 1 value. This is not permitted when the subquery is used "
                     "as an expression.");
    set_result(context, session, store_value(arguments[0]));
}

static int compare_text(void *ignores_case, int left_size, const void *left, int right_size,
                        const void *right)
{
    return collation_compare((struct slice){left, (size_t)left_size},
                             (struct slice){right, (size_t)right_size}, ignores_case != NULL);
}

static void register_all(struct session *session, const struct builtin *builtin)
{
    for (; builtin->name; builtin++) {
        struct binding *binding = memory_zeroed(1, sizeof *binding);

        *binding = (struct binding){session, builtin};
        sqlite3_create_function_v2(session->store, builtin->name, builtin->argument_count,
                                   SQLITE_UTF8 | (builtin->is_deterministic ? SQLITE_DETERMINISTIC : 0),
                                   binding, dispatch, NULL, NULL, free);
    }
}

void builtin_register(struct session *session)
{
    register_all(session, operations);
    register_all(session, builtin_properties);
    sqlite3_create_function(session->store, "exact_sum", 1, SQLITE_UTF8, session, NULL, add_to_sum,
                            finish_sum);
    sqlite3_create_function(session->store, "only_value", 2, SQLITE_UTF8, session, only_value, NULL, NULL);
    sqlite3_create_collation(session->store, "any_case", SQLITE_UTF8, session, compare_text);
    sqlite3_create_collation(session->store, "exact_case", SQLITE_UTF8, NULL, compare_text);
}
