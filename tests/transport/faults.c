#include "fixture.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>

#define MANY_ROWS 8000000 /* more than the sockets' buffers hold */

static uint64_t stored;

static void start(enum transport_kind transport)
{
    fixture_start(transport, FLAGS("--discard"));
    fixture_connect();
    fixture_create_numbers("");
}

/* A fault spares the connection that armed it. */
static void arm(const char *fault)
{
    char sql[256];

    snprintf(sql, sizeof sql, "EXEC sp_test_fault %s", fault);
    fixture_run(sql);
}

static void start_with_fault(enum transport_kind transport, const char *fault)
{
    start(transport);
    arm(fault);
    fixture_connect();
}

static bool try_query(const char *sql)
{
    return connection_query(fixture.connection, sql, NULL, NULL, &fixture.error);
}

static void expect_cut(bool succeeded)
{
    fixture_expect_error(succeeded, ERROR_CONNECTION, "");
    cr_assert(connection_is_broken(fixture.connection));
}

TEST_BOTH(faults, cut_during_login_may_be_tried_again)
{
    start(transport);
    arm("@point = 'login', @action = 'cut'");
    fixture_expect_refusal(ERROR_CONNECTION, "");
    fixture_connect();
}

TEST_BOTH(faults, unavailable_database_keeps_its_number)
{
    start(transport);
    arm("@point = 'login', @action = 'error', @number = 40613");
    fixture_expect_refusal(ERROR_SERVER, "");
    cr_assert_eq(fixture.error.number, 40613);
}

TEST_BOTH(faults, cut_in_a_bulk_insert_breaks_the_connection)
{
    start_with_fault(transport, "@point = 'bulk', @action = 'cut', @bytes = 100000");
    expect_cut(fixture_load_numbers(0, MANY_ROWS, &stored));
}

TEST_BOTH(faults, commit_without_an_answer_is_no_success)
{
    start_with_fault(transport, "@point = 'commit', @action = 'cut_after'");
    fixture_run("BEGIN TRANSACTION");
    cr_assert(fixture_load_numbers(0, 10, &stored));
    expect_cut(try_query("COMMIT"));
}

static bool check_text(void *context, const struct columns *columns, const struct cell *cells,
                       struct error *error)
{
    (void)context, (void)columns, (void)error;
    cr_assert(slice_equals(cells[0].bytes, slice_of("whole")));
    return true;
}

TEST_BOTH(faults, reply_cut_anywhere_is_no_success_and_gives_no_partial_row)
{
    start(transport);
    for (int bytes = 0; bytes < 45; bytes += 4) {
        struct connection *victim = connection_open(&fixture.options, &fixture.error);
        char fault[128];

        snprintf(fault, sizeof fault, "@point = 'send', @action = 'cut', @bytes = %d", bytes);
        arm(fault);
        fixture_expect_error(connection_query(victim, "SELECT 'whole'", check_text, NULL, &fixture.error),
                             ERROR_CONNECTION, "");
        connection_close(victim);
    }
}

TEST_BOTH(faults, deadlock_victim_can_go_on)
{
    start_with_fault(
        transport,
        "@point = 'statement', @match = 'INSERT BULK', @action = 'error', @number = 1205, @severity = 13");
    fixture_run("BEGIN TRANSACTION");
    fixture_expect_error(fixture_load_numbers(0, 10, &stored), ERROR_SERVER, "");
    cr_assert_eq(fixture.error.number, 1205);
    cr_assert_not(connection_is_broken(fixture.connection));
    cr_assert_eq(fixture_number("SELECT @@TRANCOUNT"), 0);
    cr_assert(fixture_load_numbers(0, 10, &stored), "%s", fixture.error.message);
}

TEST_BOTH(faults, severe_error_is_reported_and_breaks_the_connection)
{
    start_with_fault(
        transport,
        "@point = 'bulk', @action = 'error', @number = 40197, @severity = 20, @text = 'Error code 4815'");
    fixture_expect_error(fixture_load_numbers(0, 10, &stored), ERROR_SERVER, "Error code 4815");
    cr_assert(connection_is_broken(fixture.connection));
}

TEST_BOTH(faults, slow_server_is_waited_for_beyond_the_login_timeout)
{
    start(transport);
    fixture.options.login_seconds = 2;
    fixture_connect();
    fixture_run("WAITFOR DELAY '00:00:03.2'");
}

static void *cancel_soon(void *unused)
{
    cancel_wait(NULL, -1, 0, 0.5);
    cancel_request(&fixture.cancel);
    return unused;
}

static void expect_cancellation(bool (*wait_for_ever)(void))
{
    pthread_t thread;

    cr_assert_eq(pthread_create(&thread, NULL, cancel_soon, NULL), 0);
    bool succeeded = wait_for_ever();
    pthread_join(thread, NULL);
    fixture_expect_error(succeeded, ERROR_CANCELLED, "");
    cr_assert(connection_is_broken(fixture.connection));
}

static bool wait_for_an_answer(void)
{
    return try_query("WAITFOR DELAY '01:00:00'");
}

static bool write_to_a_stopped_server(void)
{
    struct buffer rows = {0};
    bool going = connection_bulk_begin(fixture.connection, &fixture.request, &fixture.error);

    fixture_append_numbers(&rows, 0, 50000);
    going = going && connection_bulk_write(fixture.connection, buffer_slice(&rows), &fixture.error);
    kill(fixture.server.process, SIGSTOP);
    while (going)
        going = connection_bulk_write(fixture.connection, buffer_slice(&rows), &fixture.error);
    kill(fixture.server.process, SIGCONT);
    buffer_free(&rows);
    return going;
}

TEST_BOTH(faults, wait_for_an_answer_can_be_cancelled)
{
    start(transport);
    expect_cancellation(wait_for_an_answer);
}

TEST_BOTH(faults, blocked_write_can_be_cancelled)
{
    start(transport);
    expect_cancellation(write_to_a_stopped_server);
}
