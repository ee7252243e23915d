#include "api/run/data_factory.h"

#include <unistd.h>

#include "api/report_file.h"
#include "api/run/job_file.h"
#include "api/run/linked_service.h"
#include "base/memory.h"

#define ACTIVITY_FILE "activity.json"
#define SERVICES_FILE "linkedServices.json"
#define OUTPUTS_FILE "outputs.json"
#define SERVICE_KEY "linked-service"

/* Data Factory takes 2 MB, and may count them with blanks of its own. */
#define LARGEST_OUTPUTS 1500000

/* `name` is NULL, or picks one of several. */
static bool read_connection(struct manifest *manifest, json_t *job, const char *name, struct error *error)
{
    bool has_server = json_object_get(job, "server") || choices_is_chosen(manifest->command_line, "server");

    if (!name && (has_server || access(SERVICES_FILE, F_OK) != 0))
        return true;

    json_t *services = job_file_parse(SERVICES_FILE, error);
    bool read = services && (linked_service_complete(job, services, name, error) ||
                             error_prefix(error, SERVICES_FILE ": "));
    json_decref(services);
    return read;
}

static bool read_job(struct manifest *manifest, json_t *job, struct error *error)
{
    if (!json_is_object(job))
        return error_set(error, ERROR_USAGE,
                         ACTIVITY_FILE
                         " has no typeProperties.extendedProperties; give the activity at least "
                         "the extended properties \"table\" and \"inputs\"");

    char *service = job_file_spell(json_object_get(job, SERVICE_KEY));
    if (service)
        json_object_del(job, SERVICE_KEY);

    bool read =
        read_connection(manifest, job, service, error) &&
        (job_file_apply(manifest, job, error) || error_prefix(error, ACTIVITY_FILE ": extendedProperties: "));
    free(service);
    return read;
}

bool data_factory_read(struct manifest *manifest, struct error *error)
{
    manifest->is_activity = access(ACTIVITY_FILE, F_OK) == 0;
    if (!manifest->is_activity)
        return error_set(
            error, ERROR_USAGE,
            "name a job file: parbcp run JOB.json. Without one, run is a Data Factory activity, and "
            "this folder has no " ACTIVITY_FILE);

    json_t *activity = job_file_parse(ACTIVITY_FILE, error);
    json_t *job = json_object_get(json_object_get(activity, "typeProperties"), "extendedProperties");
    bool read = activity && read_job(manifest, job, error);
    json_decref(activity);
    return read;
}

static bool fits(const json_t *report)
{
    return json_dumpb(report, NULL, 0, JSON_INDENT(2)) <= LARGEST_OUTPUTS;
}

static void drop_details(json_t *table)
{
    json_t *flat = json_object();

    for (void *at = json_object_iter(table); at; at = json_object_iter_next(table, at)) {
        json_t *value = json_object_iter_value(at);

        if (!json_is_array(value) && !json_is_object(value))
            json_object_set(flat, json_object_iter_key(at), value);
    }
    json_object_clear(table);
    json_object_update(table, flat);
    json_decref(flat);
}

/* First each table's lists go, then the tables that went well, then the last of the others. */
static void shorten(json_t *report)
{
    json_t *tables = json_object_get(report, "tables");

    json_object_set_new(report, "shortened", json_true());
    for (size_t i = 0; i < json_array_size(tables); i++)
        drop_details(json_array_get(tables, i));
    for (size_t i = fits(report) ? 0 : json_array_size(tables); i-- > 0;) {
        if (strcmp(json_text_at(json_array_get(tables, i), "status"), "done") == 0)
            json_array_remove(tables, i);
    }
    while (json_array_size(tables) > 0 && !fits(report)) {
        for (size_t keep = json_array_size(tables) / 2; json_array_size(tables) > keep;)
            json_array_remove(tables, json_array_size(tables) - 1);
    }
}

bool data_factory_write(const char *report, int status, const char *failure, struct error *error)
{
    json_t *outputs = json_loads(report, JSON_ALLOW_NUL, NULL);
    struct buffer text = {0};

    json_object_set_new(outputs, "exit_status", json_integer(status));
    json_object_set_new(outputs, "error", json_text(*failure ? failure : NULL));
    if (!fits(outputs))
        shorten(outputs);
    json_append_to(&text, outputs, JSON_INDENT(2) | JSON_REAL_PRECISION(9));
    buffer_append_byte(&text, '\n');

    bool written = report_file_write(NULL, OUTPUTS_FILE, buffer_text(&text), error);
    buffer_free(&text);
    json_decref(outputs);
    return written;
}
