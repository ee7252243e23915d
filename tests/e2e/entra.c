/* Logging in with a token. */
#include <fcntl.h>
#include <unistd.h>

#include "base/text.h"
#include "support/cloud.h"

CLOUD_SUITE(entra);

static const char *prepare(const char *server_flag)
{
    cloud_require_token(server_flag);
    scene_rows("a.dat", 1, 40);
    return scene_table(SCENE_PAIR);
}

static void expect_loaded(struct run run, const char *table)
{
    expect_status(run, 0);
    scene_expect_ids(table, 40);
    cloud_expect_no_secret(run);
}

Test(entra, one_token_of_a_managed_identity_serves_every_connection_through_a_redirect)
{
    const char *table = prepare("--redirect");

    expect_loaded(cloud_run("load", table, "a.dat", "-G", "--client-id=assigned", "-j4", "-b5"), table);
    cr_expect_eq(cloud_count_requests("/metadata"), 1);
    cr_expect_eq(cloud_count_requests("resource=https://database.windows.net/&client_id=assigned"), 1);
}

Test(entra, the_metadata_service_is_asked_again_while_it_is_busy)
{
    const char *table = prepare(NULL);

    files_write_text("faults", "429 /metadata\n404 /metadata\n");
    expect_loaded(cloud_run("load", table, "a.dat", "-G", "--cloud=government"), table);
    cr_expect_eq(cloud_count_requests("resource=https://database.usgovcloudapi.net/"), 3);
}

Test(entra, a_service_principal_logs_in_and_a_sql_login_in_the_environment_is_not_used)
{
    const char *table = prepare(NULL);

    setenv("SQLCMDUSER", "someone", 1);
    setenv("SQLCMDPASSWORD", "Secret", 1);
    setenv("AZURE_CLIENT_SECRET", CLOUD_CLIENT_SECRET, 1);
    expect_loaded(cloud_run("load", table, "a.dat", "-G", "--tenant-id=tenant", "--client-id=client"), table);
    cr_expect_eq(cloud_count_requests("POST /tenant/"), 1);
}

Test(entra, a_workload_needs_only_the_environment_that_kubernetes_gives_it)
{
    const char *table = prepare(NULL);

    setenv("AZURE_TENANT_ID", "tenant", 1);
    setenv("AZURE_CLIENT_ID", "client", 1);
    setenv("AZURE_FEDERATED_TOKEN_FILE", files_write_text("assertion", CLOUD_ASSERTION "\n"), 1);
    expect_loaded(cloud_run("load", table, "a.dat", "-G"), table);
}

Test(entra, a_token_file_may_be_utf16_as_for_bcp)
{
    const char *table = prepare(NULL);
    struct buffer wide = {0};

    text_append_utf16(&wide, slice_of(CLOUD_SQL_TOKEN));
    files_write("token", buffer_slice(&wide));
    buffer_free(&wide);
    expect_loaded(cloud_run("load", table, "a.dat", "-G", "-P", "token"), table);
    expect_text(scene_file("requests"), "");
}

Test(entra, the_bcp_form_takes_a_token_file_and_a_blob)
{
    const char *table = prepare(NULL);

    scene_rows("blobs/data/a.dat", 1, 40);
    expect_loaded(cloud_run(table, "in", cloud_signed("data/a.dat"), "-c", "-t|", "-G", "-Psql-token"),
                  table);
}

Test(entra, a_token_login_works_with_strict_encryption)
{
    cloud_require_token("--strict");

    struct run run = cloud_run("status", "-G", "--strict");
    expect_status(run, 0);
    expect_said(run, "knows of no load");
}

/* The first token stops working after the login, and then the connection is cut. */
static void outlive_the_token(const char *option)
{
    const char *table = prepare(NULL);
    const char *rows = scene_file("a.dat");
    int ends[2];

    cr_assert_eq(pipe2(ends, O_CLOEXEC), 0);
    files_write_text("token-seconds", "0");

    struct started started = cloud_start(ends[0], "load", table, "-", option, "-j1");
    scene_await_said(started, "Plan:");
    files_write_text("sql-token", CLOUD_SQL_TOKEN ".Renewed");
    scene_sql("EXEC sp_test_fault @point = 'commit', @action = 'cut'");
    cr_assert_eq(write(ends[1], rows, strlen(rows)), (ssize_t)strlen(rows));
    close(ends[1]);

    struct run run = scene_finish(started);
    expect_loaded(run, table);
    cr_expect_geq(run_reported(run, "retries"), 1);
}

Test(entra, a_reconnect_gets_a_new_token_when_the_old_one_has_expired)
{
    outlive_the_token("-G");
}

Test(entra, a_reconnect_reads_the_token_file_again)
{
    outlive_the_token("--token-file=sql-token");
}

Test(entra, no_token_goes_to_a_server_whose_certificate_is_wrong_or_unchecked)
{
    const char *table = prepare(NULL);
    const char *count = "SELECT COUNT(*) FROM sys.test_logins";
    long long logins = scene_number("%s", count);
    struct run unchecked = cloud_run("load", table, "a.dat", "-G", "-u");

    expect_status(unchecked, 2);
    expect_said(unchecked, "leave out -u");
    expect_text(scene_file("requests"), "");
    expect_status(cloud_run("load", table, "a.dat", "-G", "--certificate-name=another.example"), 1);
    cr_expect_eq(scene_number("%s", count), logins);
}

Test(entra, what_cannot_work_is_explained_without_any_secret)
{
    static const struct {
        int status;
        const char *said;
        const char *words[3];
    } cases[] = {
        {2, "takes no -U", {"-Usomeone"}},
        {2, "--transport direct", {"--transport=freetds"}},
        {2, "-P with -G): cannot open", {"-PSecretPassword"}},
        {2, "does not hold a token", {"--token-file=a.dat"}},
        {2, "needs --tenant-id", {"--client-secret=Secret"}},
        {2,
         "needs --federated-token-file",
         {"--identity=workload", "--tenant-id=tenant", "--client-id=client"}},
        {1,
         "HTTP 401: AADSTS7000215: Invalid secret.\n",
         {"--client-secret=Secret", "--tenant-id=tenant", "--client-id=client"}},
        {1, "Login failed", {"--token-file=storage-token"}},
        {1, "holds no access token", {NULL}},
    };
    const char *table = prepare(NULL);

    files_write_text("faults", "garble /metadata\n");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct run run =
            cloud_run("load", table, "a.dat", "-G", cases[i].words[0], cases[i].words[1], cases[i].words[2]);

        expect_status(run, cases[i].status);
        expect_said(run, cases[i].said);
        cloud_expect_no_secret(run);
    }
}
