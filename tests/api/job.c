/* The public interface, used as another program would use it. */
#include <parbcp/parbcp.h>

#include "support/scene.h"

SCENE_SUITE(job);

static struct parbcp_job *job_for(const char *table, const char *file)
{
    struct parbcp_job *job = parbcp_job_new();

    cr_assert(parbcp_set(job, "server", scene_text("%s,%d", scene_server.host, scene_server.port)) &&
              parbcp_set(job, "database", scene_server.database) &&
              parbcp_set(job, "user", scene_server.user) &&
              parbcp_set(job, "password", scene_server.password) &&
              parbcp_set(job, "ca-file", scene_server.ca_file));
    parbcp_add_operand(job, table);
    parbcp_add_operand(job, files_path(file));
    return job;
}

static void keep_line(void *lines, const char *line)
{
    buffer_printf(lines, "%s\n", line);
}

Test(job, loads_and_tells_its_observer_and_can_run_again)
{
    const char *table = scene_table(SCENE_PAIR);
    struct parbcp_job *job = job_for(table, scene_rows("a.dat", 1, 30));
    struct buffer lines = {0};

    parbcp_observe(job, (struct parbcp_observer){.message = keep_line, .context = &lines});
    cr_assert_eq(parbcp_run(job, "load"), PARBCP_DONE, "%s", parbcp_error(job));
    cr_expect_str_empty(parbcp_error(job));
    cr_expect(strstr(buffer_text(&lines), "Plan:"));
    cr_expect(strstr(parbcp_summary(job), "Loaded 30 rows"));
    cr_assert_eq(parbcp_run(job, "load"), PARBCP_DONE);
    cr_expect(strstr(parbcp_report(job), "\"rows_already_loaded\": 30"));
    scene_expect_ids(table, 30);
    parbcp_job_free(job);
    buffer_free(&lines);
}

Test(job, a_cancelled_job_fails)
{
    struct parbcp_job *job = job_for(scene_table(SCENE_PAIR), scene_rows("a.dat", 1, 30000));

    cr_assert(parbcp_set(job, "batch-size", "1"));
    parbcp_cancel(job);
    cr_expect_eq(parbcp_run(job, "load"), PARBCP_FAILED);
    cr_expect(strstr(parbcp_error(job), "stopped"));
    parbcp_job_free(job);
}

Test(job, options_are_checked_as_they_are_set)
{
    static const struct {
        const char *name;
        const char *value;
        bool valid;
    } cases[] = {
        {"memory", "512M", true},     {"memory", "1GiB", true},      {"memory", "2 gb", true},
        {"memory", "1K", false},      {"memory", "1.5G", false},     {"memory", "99999999999999T", false},
        {"connections", "256", true}, {"connections", "257", false}, {"connections", "-1", false},
        {"connections", NULL, false}, {"round", NULL, true},         {"round", "false", true},
        {"round", "maybe", false},    {"tablock", "OFF", true},      {"tablock", "of", false},
        {"server", "", false},        {"password", "", true},        {"no-such", "1", false},
    };
    struct parbcp_job *job = parbcp_job_new();

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cr_expect_eq(parbcp_set(job, cases[i].name, cases[i].value), cases[i].valid, "case %zu", i);
        cr_expect_eq(strstr(parbcp_error(job), cases[i].name) != NULL, !cases[i].valid, "case %zu", i);
    }
    parbcp_job_free(job);
}
