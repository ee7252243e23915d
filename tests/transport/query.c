#include "fixture.h"

#include "base/bytes.h"

static bool add_up(void *context, const struct columns *columns, const struct cell *cells,
                   struct error *error)
{
    (void)error;
    for (size_t i = 0; i < columns->count; i++)
        *(uint64_t *)context += cells[i].null ? 1000 : bytes_load(cells[i].bytes.data, cells[i].bytes.size);
    return true;
}

static bool object(void *context, const struct columns *columns, const struct cell *cells,
                   struct error *error)
{
    (void)context, (void)columns, (void)cells;
    return error_set(error, ERROR_FAILED, "enough");
}

static bool try_query(const char *sql, row_reader *read_row, void *context)
{
    return connection_query(fixture.connection, sql, read_row, context, &fixture.error);
}

static void start(enum transport_kind transport)
{
    fixture_start(transport, NULL);
    fixture_connect();
}

TEST_BOTH(query, every_result_of_a_batch_is_read)
{
    uint64_t sum = 0;

    start(transport);
    cr_assert(try_query("SET XACT_ABORT ON; SELECT 1, 2; PRINT 'between'; SELECT 4 WHERE 1 = 0; "
                        "SELECT 30, CAST(NULL AS int)",
                        add_up, &sum),
              "%s", fixture.error.message);
    cr_assert_eq(sum, 1033);
}

TEST_BOTH(query, first_error_is_reported_and_the_connection_serves_on)
{
    start(transport);
    fixture_expect_error(
        try_query("SELECT 1; RAISERROR(N'first é\x1B', 16, 1); SELECT 2; RAISERROR('second', 14, 1)", NULL,
                  NULL),
        ERROR_SERVER, "first é\\x1B");
    cr_assert_eq(fixture.error.number, 50000);
    cr_assert_eq(fixture.error.severity, 16);
    cr_assert_not(connection_is_broken(fixture.connection));
    cr_assert_eq(fixture_number("SELECT 7"), 7);
}

TEST_BOTH(query, reader_that_objects_ends_the_connection)
{
    start(transport);
    fixture_expect_error(try_query("SELECT 1", object, NULL), ERROR_FAILED, "enough");
    cr_assert(connection_is_broken(fixture.connection));
    fixture_expect_error(try_query("SELECT 1", NULL, NULL), ERROR_CONNECTION, "lost");
}

TEST_BOTH(query, batch_may_span_many_packets)
{
    struct buffer sql = {0};
    uint64_t sum = 0;

    start(transport);
    buffer_printf(&sql, "SELECT 5 /* %*s */ + 6", 100000, "");
    cr_assert(try_query(buffer_text(&sql), add_up, &sum), "%s", fixture.error.message);
    cr_assert_eq(sum, 11);
    buffer_free(&sql);
}

TEST_BOTH(query, text_that_is_not_utf8_is_not_sent)
{
    start(transport);
    fixture_expect_error(try_query("SELECT 'caf\xE9'", NULL, NULL), ERROR_USAGE, "not valid UTF-8");
}

TEST_BOTH(query, another_cancel_can_be_watched)
{
    start(transport);
    cancel_request(&fixture.cancel);
    connection_watch(fixture.connection, NULL);
    cr_assert_eq(fixture_number("SELECT 7"), 7);
    connection_watch(fixture.connection, &fixture.cancel);
    fixture_expect_error(try_query("SELECT 1", NULL, NULL), ERROR_CANCELLED, "");
}
