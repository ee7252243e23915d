#include "api/run/data_factory.h"

#include <criterion/criterion.h>
#include <unistd.h>

#include "support/files.h"

#define DATA_FACTORY_LIMIT 2000000

/* Writes the outputs of a job whose last table failed, and reads them back. */
static json_t *write_outputs(size_t table_count, size_t input_count)
{
    json_t *tables = json_array();
    json_t *inputs = json_array();
    json_t *report = json_pack("{s:i, s:o}", "rows_loaded", 7, "tables", tables);
    struct buffer text = {0};
    struct error error;

    for (size_t i = 0; i < input_count; i++)
        json_array_append_new(inputs, json_sprintf("%01000zu", i));
    for (size_t i = 1; i <= table_count; i++)
        json_array_append_new(tables,
                              json_pack("{s:o, s:s, s:O}", "table", json_sprintf("%0500zu", i), "status",
                                        i == table_count ? "failed" : "done", "inputs", inputs));
    json_append_to(&text, report, 0);
    cr_assert_eq(chdir(files_folder()), 0);
    cr_assert(data_factory_write(buffer_text(&text), 1, "why", &error));
    buffer_free(&text);
    json_decref(report);
    json_decref(inputs);

    text = files_read("outputs.json");
    cr_expect_lt(text.size, DATA_FACTORY_LIMIT);
    report = json_loads(buffer_text(&text), 0, NULL);
    buffer_free(&text);
    cr_expect_eq(json_integer_value(json_object_get(report, "rows_loaded")), 7);
    cr_expect_str_eq(json_text_at(report, "error"), "why");
    return report;
}

Test(data_factory, outputs_that_are_too_long_lose_the_inputs_first)
{
    json_t *outputs = write_outputs(3, 1000);

    cr_expect_eq(json_array_size(json_object_get(outputs, "tables")), 3);
    cr_expect(json_is_true(json_object_get(outputs, "shortened")));
    json_decref(outputs);
}

Test(data_factory, outputs_that_are_still_too_long_keep_the_tables_that_failed)
{
    json_t *outputs = write_outputs(5000, 0);
    const json_t *tables = json_object_get(outputs, "tables");

    cr_expect_eq(json_array_size(tables), 1);
    cr_expect_str_eq(json_text_at(json_array_get(tables, 0), "status"), "failed");
    json_decref(outputs);
}

static size_t expect_known_properties(const json_t *activities)
{
    size_t count = 0;

    for (size_t i = 0; i < json_array_size(activities); i++) {
        const json_t *settings = json_object_get(json_array_get(activities, i), "typeProperties");
        json_t *properties = json_object_get(settings, "extendedProperties");

        for (void *at = json_object_iter(properties); at; at = json_object_iter_next(properties, at)) {
            const char *key = json_object_iter_key(at);

            cr_expect(strcmp(key, "table") == 0 || strcmp(key, "inputs") == 0 || choices_find_option(key),
                      "%s", key);
        }
        count += (properties != NULL) + expect_known_properties(json_object_get(settings, "activities"));
    }
    return count;
}

Test(data_factory, the_example_pipeline_uses_only_keys_that_exist)
{
    json_t *pipeline =
        json_load_file(SOURCE_FOLDER "/tools/azure/pipeline.json", JSON_REJECT_DUPLICATES, NULL);

    cr_expect_eq(
        expect_known_properties(json_object_get(json_object_get(pipeline, "properties"), "activities")), 2);
    json_decref(pipeline);
}
