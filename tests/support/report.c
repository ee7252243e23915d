#include "support/report.h"

#include <stdlib.h>

const char *report_at(struct run run, const char *path)
{
    const json_t *value = run.report;
    struct buffer text = {0};

    while (*path) {
        size_t size = strcspn(path, "/");

        value = json_is_array(value) ? json_array_get(value, strtoul(path, NULL, 10))
                                     : json_object_getn(value, path, size);
        path += size + (path[size] == '/');
    }
    if (!value)
        return "absent";
    json_append_to(&text, value, JSON_COMPACT | JSON_ENCODE_ANY);
    for (size_t i = 0; i < text.size; i++)
        text.data[i] = text.data[i] == '"' ? '\'' : text.data[i];

    const char *kept = scene_text("%s", buffer_text(&text));
    buffer_free(&text);
    return kept;
}
