#include "fixture.h"

#include <pthread.h>

#include "support/files.h"
#include "transport/freetds/freetds.h"

#define LOGIN_FAILED 18456
#define PRIVATE FLAGS("--port", "0")
#define THREADS 6

static void expect_no_login_was_sent(void)
{
    fixture.options.trust_server_certificate = true;
    fixture_connect();
    cr_assert_eq(fixture_number("SELECT COUNT(*) FROM sys.test_logins"), 1);
}

TEST_BOTH(login, is_encrypted_and_asks_for_the_largest_packet)
{
    fixture_start(transport, PRIVATE);
    fixture.options.packet_size = 65535;
    fixture_connect();
    cr_assert_eq(fixture_number("SELECT packet_size FROM sys.test_logins "
                                "WHERE encryption = 'TLSv1.2' AND program_name = 'parbcp'"),
                 connection_packet_size(fixture.connection));
    cr_assert(connection_packet_size(fixture.connection) > 16000);
}

TEST_BOTH(login, wrong_password_is_the_servers_error_and_is_not_shown)
{
    fixture_start(transport, PRIVATE);
    fixture.options.password = "wrong-sécret";
    fixture_expect_refusal(ERROR_SERVER, "Login failed");
    cr_assert_eq(fixture.error.number, LOGIN_FAILED);
    cr_assert_null(strstr(fixture.error.message, "wrong-s"));
}

TEST_BOTH(login, password_may_be_any_text)
{
    fixture_start(transport, PRIVATE);
    fixture_connect();
    fixture_run("CREATE LOGIN [zoë] WITH PASSWORD = N'a;b=Ж😀 #1'; CREATE USER [zoë] FOR LOGIN [zoë]");
    fixture.options.user = "zoë";
    fixture.options.password = "a;b=Ж😀 #1";
    fixture_connect();
}

TEST_BOTH(login, overlong_password_is_a_usage_error)
{
    static char password[1000];

    fixture_start(transport, PRIVATE);
    fixture.options.password = memset(password, 'x', sizeof password - 1);
    fixture_expect_refusal(ERROR_USAGE, "password");
}

TEST_BOTH(login, missing_database_is_not_replaced_by_another)
{
    fixture_start(transport, PRIVATE);
    fixture.options.database = "absent";
    fixture_expect_refusal(ERROR_SERVER, "absent");
}

TEST_BOTH(login, unknown_authority_is_a_permanent_failure)
{
    fixture_start(transport, PRIVATE);
    fixture.options.ca_file = NULL;
    fixture_expect_refusal(ERROR_FAILED, "--ca-file");
    expect_no_login_was_sent();
}

TEST_BOTH(login, certificate_for_another_name_is_a_permanent_failure)
{
    fixture_start(transport, FLAGS("--certificate-name", "*.zone.example"));
    fixture_expect_refusal(ERROR_FAILED, "mismatch");
    expect_no_login_was_sent();
}

TEST_BOTH(login, expired_certificate_is_a_permanent_failure)
{
    fixture_start(transport, FLAGS("--certificate-expired"));
    fixture_expect_refusal(ERROR_FAILED, "expired");
    expect_no_login_was_sent();
}

TEST_BOTH(login, unusable_ca_file_never_means_no_check)
{
    fixture_start(transport, PRIVATE);
    fixture.options.ca_file = files_path("absent.pem");
    fixture_expect_refusal(ERROR_FAILED, "absent.pem: No such file");
    fixture.options.ca_file = files_write_text("empty.pem", "");
    fixture_expect_refusal(ERROR_FAILED, "cannot read PEM certificates");
    expect_no_login_was_sent();
}

TEST_BOTH(login, ca_file_may_have_any_name)
{
    fixture_start(transport, PRIVATE);
    struct buffer authority = files_read(fixture.server.ca_file);

    fixture.options.ca_file = files_write("a #1;  b\nport = 1", buffer_slice(&authority));
    buffer_free(&authority);
    fixture_connect();
}

TEST_ONE(login, freetds_conf_cannot_weaken_the_checks)
{
    fixture_start(TRANSPORT_FREETDS, FLAGS("--certificate-name", "other.example"));
    setenv("FREETDSCONF",
           files_write_text("freetds.conf", "[global]\nencryption = off\ncheck certificate hostname = no\n"
                                            "[127.0.0.1]\nhost = 127.0.0.1\n"),
           1);
    setenv("TDSDUMP", files_path("dump"), 1);
    fixture_expect_refusal(ERROR_FAILED, "mismatch");
    expect_no_login_was_sent();
    cr_assert_not(files_exist("dump"));
}

TEST_ONE(login, only_direct_can_expect_another_name)
{
    fixture_start(TRANSPORT_DIRECT, FLAGS("--certificate-name", "*.zone.example"));
    fixture.options.certificate_name = "mi.zone.example";
    fixture_connect();
    fixture.options.transport = TRANSPORT_FREETDS;
    fixture_expect_refusal(ERROR_USAGE, "--transport direct");
}

TEST_ONE(login, only_direct_can_be_strict)
{
    fixture_start(TRANSPORT_DIRECT, FLAGS("--strict"));
    fixture.options.strict = true;
    fixture_connect();
    cr_assert_eq(fixture_number("SELECT COUNT(*) FROM sys.test_logins WHERE encryption = 'TLSv1.3'"), 1);
    fixture.options.transport = TRANSPORT_FREETDS;
    fixture_expect_refusal(ERROR_USAGE, "--transport direct");
}

TEST_ONE(login, strict_is_never_weakened)
{
    fixture_start(TRANSPORT_DIRECT, PRIVATE);
    fixture.options.strict = true;
    fixture_expect_refusal(ERROR_CONNECTION, "strict encryption needs");
    fixture.options.trust_server_certificate = true;
    fixture_expect_refusal(ERROR_USAGE, "leave out -u");
}

TEST_BOTH(login, redirect_is_followed_or_explained)
{
    uint64_t stored;

    fixture_start(transport, FLAGS("--redirect"));
    if (transport == TRANSPORT_FREETDS && !freetds_follows_redirects()) {
        fixture.options.login_seconds = 1;
        fixture_expect_refusal(ERROR_CONNECTION, "redirect, for which use --transport direct");
        return;
    }
    fixture_connect();
    fixture_create_numbers("");
    cr_assert(fixture_load_numbers(0, 10000, &stored), "%s", fixture.error.message);
    cr_assert_eq(fixture_number("SELECT COUNT(*) FROM sys.test_logins"), 2);
}

TEST_ONE(login, redirect_may_name_an_instance)
{
    fixture_start(TRANSPORT_DIRECT, FLAGS("--redirect-host", "127.0.0.1\\node7"));
    fixture_connect();
    cr_assert_eq(fixture_number("SELECT COUNT(*) FROM sys.test_logins"), 2);
}

TEST_ONE(login, certificate_is_checked_again_after_a_redirect)
{
    /* The same listener, by a spelling that the certificate does not hold. */
    fixture_start(TRANSPORT_DIRECT, FLAGS("--redirect-host", "127.1"));
    fixture_expect_refusal(ERROR_FAILED, "redirected to 127.1");
}

static void *open_and_close(void *options)
{
    struct error error;
    struct connection *connection = connection_open(options, &error);

    connection_close(connection);
    return connection ? options : NULL;
}

TEST_BOTH(login, threads_keep_their_own_settings)
{
    pthread_t threads[THREADS];

    fixture_start(transport, FLAGS("--certificate-expired"));
    struct connection_options trusting = fixture.options;

    trusting.trust_server_certificate = true;
    for (size_t i = 0; i < THREADS; i++)
        cr_assert_eq(pthread_create(&threads[i], NULL, open_and_close, i % 2 ? &trusting : &fixture.options),
                     0);
    for (size_t i = 0; i < THREADS; i++) {
        void *opened;

        pthread_join(threads[i], &opened);
        cr_assert_eq(opened, i % 2 ? &trusting : NULL);
    }
}
