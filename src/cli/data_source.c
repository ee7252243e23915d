#include "cli/data_source.h"

#include <ctype.h>
#include <stdio.h>
#include <strings.h>

#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/complaint.h"

/* A file that an environment variable may name or lead to. */
struct place {
    const char *variable;
    const char *ending;
};

#define PLACE_COUNT 4
static const struct place odbc_places[PLACE_COUNT] = {
    {"ODBCINI", ""}, {"HOME", "/.odbc.ini"}, {"ODBCSYSINI", "/odbc.ini"}, {NULL, "/etc/odbc.ini"}};
static const struct place freetds_places[PLACE_COUNT] = {{"FREETDSCONF", ""},
                                                         {"HOME", "/.freetds.conf"},
                                                         {NULL, "/etc/freetds/freetds.conf"},
                                                         {NULL, "/etc/freetds.conf"}};

/* Adds the section's settings, with their keys in lower case. */
static void read_section(FILE *file, const char *name, json_t *settings)
{
    bool inside = false;
    size_t room = 0;
    char *line = NULL;

    while (getline(&line, &room, file) > 0) {
        char *rest = text_trim(line);
        char *key = text_trim(strsep(&rest, *rest == '[' ? "]" : "="));

        if (*key == '[') {
            inside = strcasecmp(text_trim(key + 1), name) == 0;
        } else if (inside && rest) {
            for (char *letter = key; *letter; letter++)
                *letter = (char)tolower((unsigned char)*letter);
            json_object_set_new(settings, key, json_string_nocheck(text_trim(rest)));
        }
    }
    if (line)
        explicit_bzero(line, room);
    free(line);
}

/* From the first file that has the section. */
static void read_first(const struct place *places, const char *name, json_t *settings)
{
    size_t before = json_object_size(settings);

    for (size_t i = 0; i < PLACE_COUNT && json_object_size(settings) == before; i++) {
        const char *start = places[i].variable ? getenv(places[i].variable) : "";
        char *path = start ? memory_printf("%s%s", start, places[i].ending) : NULL;
        FILE *file = path ? fopen(path, "re") : NULL;

        if (file) {
            read_section(file, name, settings);
            fclose(file);
        }
        free(path);
    }
}

static bool set_server(struct parbcp_job *job, const json_t *settings, const char *name)
{
    const char *host = json_text_at(settings, json_object_get(settings, "host") ? "host" : "server");
    const char *instance = json_text_at(settings, "instance");
    const char *port = strchr(host, ',') ? "" : json_text_at(settings, "port");

    if (!*host)
        return complain("-D: neither odbc.ini nor freetds.conf gives a server for \"%s\"", name);

    char *server = memory_printf("%s%s%s%s%s", host, *instance ? "\\" : "", instance, *port ? "," : "", port);
    bool set = complaint_set(job, "server", server);
    free(server);
    return set;
}

bool data_source_apply(struct parbcp_job *job, const char *name)
{
    static const char *const keys[][2] = {{"database", "database"}, {"uid", "user"}, {"pwd", "password"}};

    if (!name)
        return complain("-D needs -S, with the name of a data source");

    json_t *settings = json_object();
    read_first(odbc_places, name, settings);
    if (!json_object_get(settings, "server")) {
        /* FreeTDS's own driver leaves the server to freetds.conf. */
        char *entry = memory_copy_text(
            json_object_get(settings, "servername") ? json_text_at(settings, "servername") : name);

        read_first(freetds_places, entry, settings);
        free(entry);
    }

    bool applied = set_server(job, settings, name);
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (!parbcp_is_set(job, keys[i][1]) && *json_text_at(settings, keys[i][0]))
            parbcp_set(job, keys[i][1], json_text_at(settings, keys[i][0]));
    }
    if (!parbcp_is_set(job, "user") && !parbcp_is_set(job, "entra"))
        parbcp_set(job, "integrated", NULL);
    if (!parbcp_is_set(job, "transport") && !parbcp_is_set(job, "entra"))
        parbcp_set(job, "transport", "freetds");
    json_decref(settings);
    return applied;
}
