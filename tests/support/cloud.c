#include "support/cloud.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "target/ledger.h"

#define AZURITE SOURCE_FOLDER "/build/azurite/node_modules/.bin/azurite-blob"
#define POLL_MICROSECONDS 10000
#define MOST_WORDS 32

static struct process stand_in;
static struct process azurite;
static const char *origin;

/* Returns the line that it prints when it is ready. */
static const char *start_script(struct process *process, const char *script, const char *argument)
{
    const char *words[] = {"python3", scene_text(SOURCE_FOLDER "/tests/support/%s", script), argument, NULL};
    const char *line;

    *process = process_start(words, -1);
    while (!strchr(line = scene_file(process->out), '\n')) {
        cr_assert_eq(waitpid(process->id, NULL, WNOHANG), 0, "%s: %s", script, scene_file(process->err));
        usleep(POLL_MICROSECONDS);
    }
    return scene_text("%.*s", (int)strcspn(line, "\n"), line);
}

void cloud_open(void)
{
    static const char *const inherited[] = {"AZURE_CLIENT_ID", "AZURE_TENANT_ID", "AZURE_CLIENT_SECRET",
                                            "AZURE_FEDERATED_TOKEN_FILE", "AZURE_STORAGE_SAS_TOKEN"};

    scene_open();
    files_write_text("sql-token", CLOUD_SQL_TOKEN);
    files_write_text("storage-token", "Secret.Storage.Token");
    files_write_text("requests", "");
    origin = scene_text("http://127.0.0.1:%s", start_script(&stand_in, "azure_stand_in.py", NULL));
    setenv("AZURE_AUTHORITY_HOST", origin, 1);
    setenv("PARBCP_IDENTITY_ENDPOINT", scene_text("%s/metadata", origin), 1);
    for (size_t i = 0; i < COUNT_OF(inherited); i++)
        unsetenv(inherited[i]);
}

static void stop(const struct process *process)
{
    if (process->id > 0 && kill(process->id, SIGKILL) == 0)
        waitpid(process->id, NULL, 0);
}

void cloud_close(void)
{
    stop(&stand_in);
    stop(&azurite);
    scene_close();
}

const char *cloud_url(const char *path)
{
    return scene_text("%s/account/%s", origin, path);
}

const char *cloud_signed(const char *path)
{
    return scene_text("%s?%s", cloud_url(path), CLOUD_SAS);
}

unsigned cloud_count_requests(const char *text)
{
    unsigned count = 0;

    for (const char *at = scene_file("requests"); (at = strstr(at, text)); at += strcspn(at, "\n"))
        count++;
    return count;
}

void cloud_require_token(const char *flag)
{
    SCENE_NEEDS_TEST_SERVER("it takes the stand-in's tokens");
    if (scene_uses_freetds())
        cr_skip_test("FreeTDS has no Entra login");
    scene_disconnect();
    test_server_restart(&scene_server,
                        (const char *const[]){"--access-token-file", files_path("sql-token"), flag, NULL});
}

struct started cloud_start_words(int input, const char *const *words)
{
    const char *report = ".report.json";
    const char *all[MOST_WORDS] = {
        scene_text("%s/parbcp", BUILD_FOLDER),
        scene_text("--server=%s,%d", scene_server.host, scene_server.port),
        scene_text("--ca-file=%s", scene_server.ca_file),
        scene_text("--report=%s", report),
    };

    for (size_t count = 0; *words; count++) {
        cr_assert_lt(count, MOST_WORDS - 1);
        if (!all[count])
            all[count] = *words++;
    }
    return (struct started){process_start(all, input), report};
}

static void expect_no_secret_in(const char *text)
{
    cr_expect(!strstr(text, "Secret") && !strstr(text, scene_server.password), "a secret is in: %s", text);
    for (const char *at = text; (at = strstr(at, "sig=")); at++)
        cr_expect_eq(at[strlen("sig=")], '*', "a signature is in: %s", text);
}

void cloud_expect_no_secret(struct run run)
{
    struct buffer report = {0};

    if (run.report)
        json_append_to(&report, run.report, 0);
    expect_no_secret_in(run.said);
    expect_no_secret_in(buffer_text(&report));
    buffer_free(&report);
}

void cloud_expect_no_secret_in_ledger(void)
{
    const char *details = scene_sql("SELECT detail FROM " LEDGER_DEFAULT_TABLE);

    cr_expect(strstr(details, "/account/"), "the ledger names no blob");
    expect_no_secret_in(details);
}

struct azurite cloud_start_azurite(void)
{
    if (access(AZURITE, X_OK) != 0)
        cr_skip_test("needs Azurite: run tools/install-azurite");

    const char *line = start_script(&azurite, "azurite.py", AZURITE);
    int size = (int)strcspn(line, " ");
    return (struct azurite){scene_text("%.*s", size, line), line + size + 1};
}
