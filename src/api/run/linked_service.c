/* A service gives its settings one by one, or in a connection string, or both. The names differ mostly in
 * case and blanks, so one table serves. */
#include "api/run/linked_service.h"

#include <ctype.h>

#include "api/run/job_file.h"
#include "base/memory.h"

static const char *const sql_types[] = {"AzureSqlMI", "AzureSqlDatabase", "SqlServer"};

static const struct meaning {
    const char *key;
    const char *when; /* the one value that it applies to; NULL if the value is passed on */
    const char *option;
    const char *value;
} meanings[] = {
    {"server", .option = "server"},
    {"datasource", .option = "server"},
    {"address", .option = "server"},
    {"addr", .option = "server"},
    {"networkaddress", .option = "server"},
    {"database", .option = "database"},
    {"initialcatalog", .option = "database"},
    {"username", .option = "user"},
    {"userid", .option = "user"},
    {"user", .option = "user"},
    {"uid", .option = "user"},
    {"password", .option = "password"},
    {"pwd", .option = "password"},
    {"hostnameincertificate", .option = "certificate-name"},
    {"trustservercertificate", "true", "trust-server-certificate", "true"},
    {"trustservercertificate", "yes", "trust-server-certificate", "true"},
    {"encrypt", "strict", "strict", "true"},
    {"authenticationtype", "systemassignedmanagedidentity", "identity", "managed"},
    {"authenticationtype", "userassignedmanagedidentity", "identity", "managed"},
    {"authentication", "activedirectorymanagedidentity", "identity", "managed"},
    {"authentication", "activedirectorymsi", "identity", "managed"},
    {"serviceprincipalid", .option = "client-id"},
    {"serviceprincipalkey", .option = "client-secret"},
    {"serviceprincipalcredential", .option = "client-secret"},
    {"tenant", .option = "tenant-id"},
    {"azurecloudtype", "azureusgovernment", "cloud", "government"},
};

static bool same_word(const char *text, const char *word)
{
    for (; *text; text++) {
        if (!isspace((unsigned char)*text) && tolower((unsigned char)*text) != *word++)
            return false;
    }
    return !*word;
}

/* A value of another shape, such as a reference to Key Vault, is passed on for the job's reader to refuse. */
static void translate(json_t *options, const char *key, json_t *value)
{
    char *text = job_file_spell(value);

    for (const struct meaning *meaning = meanings; meaning < meanings + COUNT_OF(meanings); meaning++) {
        if (!same_word(key, meaning->key) || json_is_null(value) || (text && !*text))
            continue;
        if (!meaning->when)
            json_object_set(options, meaning->option, value);
        else if (text && same_word(text, meaning->when))
            json_object_set_new(options, meaning->option, json_string(meaning->value));
    }
    free(text);
}

static const char *skip_blanks(const char *at)
{
    return at + strspn(at, " \t\r\n");
}

/* Returns where the value ends, or NULL. Inside quotes, the quote is doubled. */
static const char *read_value(const char *at, struct buffer *value)
{
    char quote = *at;

    if (quote != '"' && quote != '\'') {
        size_t size = strcspn(at, ";");

        buffer_append(value, at, size);
        while (value->size > 0 && isspace(value->data[value->size - 1]))
            value->size--;
        return at + size;
    }
    for (at++; *at && (*at != quote || at[1] == quote); at += *at == quote ? 2 : 1)
        buffer_append_byte(value, (uint8_t)*at);
    at = *at ? skip_blanks(at + 1) : NULL;
    return at && (!*at || *at == ';') ? at : NULL;
}

static bool read_connection_string(json_t *options, const char *at, struct error *error)
{
    struct buffer value = {0};

    while (at && *(at += strspn(at, "; \t\r\n"))) {
        size_t size = strcspn(at, "=;");
        char *key = memory_printf("%.*s", (int)size, at);

        value.size = 0;
        at = at[size] == '=' ? read_value(skip_blanks(at + size + 1), &value) : NULL;

        json_t *text = json_string(buffer_text(&value));
        translate(options, key, text);
        json_decref(text);
        free(key);
    }
    buffer_free(&value);
    return at || error_set(error, ERROR_USAGE, "its connection string is not a list of key=value;");
}

static bool read_service(json_t *options, json_t *settings, struct error *error)
{
    json_t *string = job_file_unwrap(json_object_get(settings, "connectionString"));

    if (string && !json_is_string(string))
        return error_set(
            error, ERROR_USAGE,
            "its connection string did not come with it; give \"server\" and the login as extended "
            "properties");
    if (string && !read_connection_string(options, json_string_value(string), error))
        return false;
    for (void *at = json_object_iter(settings); at; at = json_object_iter_next(settings, at))
        translate(options, json_object_iter_key(at), json_object_iter_value(at));
    return true;
}

/* A job that chooses Entra takes only the address from the service. With a managed identity, a connection
 * string's user is the identity's client id. */
static void settle_login(json_t *options, const json_t *job)
{
    bool is_managed = json_object_get(options, "identity") != NULL;
    char *entra = job_file_spell(json_object_get(job, "entra"));

    if (is_managed && json_object_get(options, "user"))
        json_object_set(options, "client-id", json_object_get(options, "user"));
    if (is_managed || json_object_get(job, "token-file") || (entra && same_word(entra, "true"))) {
        json_object_del(options, "user");
        json_object_del(options, "password");
    }
    if ((is_managed || json_object_get(options, "client-id")) && !json_object_get(job, "user"))
        json_object_set_new(options, "entra", json_true());
    free(entra);
}

static bool is_wanted(const json_t *service, const char *name)
{
    const char *type = json_text_at(json_object_get(service, "properties"), "type");

    for (size_t i = 0; i < COUNT_OF(sql_types); i++) {
        if (strcasecmp(type, sql_types[i]) == 0)
            return !name || strcasecmp(json_text_at(service, "name"), name) == 0;
    }
    return false;
}

bool linked_service_complete(json_t *job, json_t *services, const char *name, struct error *error)
{
    json_t *found = NULL;

    for (size_t i = 0; i < json_array_size(services); i++) {
        json_t *service = json_array_get(services, i);

        if (!is_wanted(service, name))
            continue;
        if (found)
            return error_set(
                error, ERROR_USAGE,
                "%s and %s are both SQL servers; name one in the extended property \"linked-service\"",
                json_text_at(found, "name"), json_text_at(service, "name"));
        found = service;
    }
    if (!found)
        return !name ||
               error_set(error, ERROR_USAGE,
                         "there is no SQL service %s; add it to the activity's reference objects", name);

    json_t *options = json_object();
    bool read =
        read_service(options, json_object_get(json_object_get(found, "properties"), "typeProperties"), error);
    settle_login(options, job);
    json_object_update_missing(job, options);
    json_decref(options);
    return read || error_prefix(error, "%s: ", json_text_at(found, "name"));
}
