#include "api/run/job_file.h"

#include "api/option_table.h"
#include "base/memory.h"
#include "base/small_file.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define LARGEST_FILE (64 * MIB)

typedef bool option_setter(struct manifest *manifest, const char *option, const char *value,
                           struct error *error);

static json_t *parse(struct slice text, struct error *error)
{
    json_error_t fault;

    if (slice_starts_with(text, slice_of(BYTE_ORDER_MARK)))
        text = slice_after(text, strlen(BYTE_ORDER_MARK));

    json_t *value = json_loadb((const char *)text.data, text.size, JSON_REJECT_DUPLICATES, &fault);
    if (value)
        return value;

    /* What the fault is near may be a password. */
    const char *quotation = strstr(fault.text, " near '");
    error_set(error, ERROR_USAGE, "line %d, column %d: not JSON: %.*s", fault.line, fault.column,
              quotation ? (int)(quotation - fault.text) : INT32_MAX, fault.text);
    return NULL;
}

json_t *job_file_parse(const char *path, struct error *error)
{
    struct buffer text = {0};
    json_t *value =
        small_file_read(path, LARGEST_FILE, &text, error) ? parse(buffer_slice(&text), error) : NULL;

    buffer_free(&text);
    if (!value) {
        error->kind = ERROR_USAGE;
        error_prefix(error, "%s: ", path);
    }
    return value;
}

json_t *job_file_unwrap(json_t *value)
{
    return strcmp(json_text_at(value, "type"), "SecureString") == 0 ? json_object_get(value, "value") : value;
}

char *job_file_spell(json_t *value)
{
    value = job_file_unwrap(value);
    if (json_is_string(value))
        return memory_copy_text(json_string_value(value));
    if (json_is_boolean(value))
        return memory_copy_text(json_is_true(value) ? "true" : "false");
    if (json_is_integer(value))
        return memory_printf("%" JSON_INTEGER_FORMAT, json_integer_value(value));
    return json_is_real(value) ? memory_printf("%.17g", json_real_value(value)) : NULL;
}

static bool looks_like_a_list(const char *text)
{
    const char *blanks = " \t\r\n";

    text += strspn(text, blanks);
    return *text == '[' && strchr("\"{", text[1 + strspn(text + 1, blanks)]);
}

/* A new reference to a list. One value is a list of one. Data Factory's editor makes a string of whatever is
 * typed into it, so a string may hold the list too. */
static json_t *list_from(json_t *value, struct error *error)
{
    value = job_file_unwrap(value);
    if (json_is_string(value) && looks_like_a_list(json_string_value(value)))
        return parse(slice_of(json_string_value(value)), error);
    return json_is_array(value) ? json_incref(value) : json_pack("[O?]", value);
}

static bool set_one(struct manifest *manifest, const char *key, json_t *value, option_setter *set,
                    struct error *error)
{
    char *text = job_file_spell(value);
    bool sound = text ? set(manifest, key, text, error)
                      : error_set(error, ERROR_USAGE,
                                  "\"%s\" takes a string, a number, true, false or a SecureString", key);

    free(text);
    return sound;
}

static bool set_each(struct manifest *manifest, const char *key, json_t *value, option_setter *set,
                     struct error *error)
{
    json_t *list = list_from(value, error);
    bool sound = list || error_prefix(error, "\"%s\": ", key);

    for (size_t i = 0; sound && i < json_array_size(list); i++)
        sound = set_one(manifest, key, json_array_get(list, i), set, error);
    json_decref(list);
    return sound;
}

static bool set_options(struct manifest *manifest, json_t *object, option_setter *set, struct error *error)
{
    bool is_job = set == manifest_share;

    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        const char *key = json_object_iter_key(at);
        const struct option_entry *option = choices_find_option(key);

        if (strcmp(key, "table") == 0 || strcmp(key, "inputs") == 0 || (is_job && strcmp(key, "tables") == 0))
            continue;
        if (!option)
            return error_set(
                error, ERROR_USAGE,
                "unknown key \"%s\"; the keys are %s\"table\", \"inputs\" and the long options of "
                "--help, without their dashes",
                key, is_job ? "\"tables\", " : "");
        if (!(option->kind == OPTION_LIST ? set_each : set_one)(manifest, key, json_object_iter_value(at),
                                                                set, error))
            return false;
    }
    return true;
}

static bool add_input(struct manifest *manifest, const char *key, const char *value, struct error *error)
{
    if (!*value)
        return error_set(error, ERROR_USAGE, "\"%s\" holds an empty name", key);
    manifest_add_input(manifest, value);
    return true;
}

static bool add_table(struct manifest *manifest, json_t *object, struct error *error)
{
    const char *name = json_string_value(job_file_unwrap(json_object_get(object, "table")));
    json_t *inputs = json_object_get(object, "inputs");

    if (!name)
        return error_set(error, ERROR_USAGE, "\"table\" is missing, or is not a string");
    manifest_add_table(manifest, name);
    if (inputs && !set_each(manifest, "inputs", inputs, add_input, error))
        return false;
    return manifest->tables[manifest->table_count - 1].settings.inputs.count > 0 ||
           error_set(error, ERROR_USAGE, "%s has no \"inputs\"", name);
}

static bool add_tables(struct manifest *manifest, json_t *value, struct error *error)
{
    json_t *list = list_from(value, error);
    bool sound = list ? json_array_size(list) > 0 || error_set(error, ERROR_USAGE, "\"tables\" is empty")
                      : error_prefix(error, "\"tables\": ");

    for (size_t i = 0; sound && i < json_array_size(list); i++) {
        json_t *object = json_array_get(list, i);

        sound = (add_table(manifest, object, error) && set_options(manifest, object, manifest_set, error)) ||
                error_prefix(error, "tables[%zu]: ", i);
    }
    json_decref(list);
    return sound;
}

bool job_file_apply(struct manifest *manifest, json_t *job, struct error *error)
{
    json_t *tables = json_object_get(job, "tables");

    if (!json_is_object(job))
        return error_set(error, ERROR_USAGE,
                         "a job is an object, with \"tables\" or with \"table\" and \"inputs\"");
    if (!set_options(manifest, job, manifest_share, error))
        return false;
    if (!tables)
        return add_table(manifest, job, error);
    if (json_object_get(job, "table") || json_object_get(job, "inputs"))
        return error_set(error, ERROR_USAGE,
                         "with \"tables\", each \"table\" and its \"inputs\" go inside that list");
    return add_tables(manifest, tables, error);
}

bool job_file_read(struct manifest *manifest, const char *path, struct error *error)
{
    json_t *job = job_file_parse(path, error);
    bool read = job && (job_file_apply(manifest, job, error) || error_prefix(error, "%s: ", path));

    json_decref(job);
    return read;
}
