#include "fixture.h"

#define DUPLICATE_KEY 2627
#define CHECK_VIOLATION 547
#define COUNT_ROWS "SELECT COUNT(*) FROM %s"

static uint64_t stored;

static void start_with_numbers(enum transport_kind transport, const char *constraints)
{
    fixture_start(transport, NULL);
    fixture_connect();
    fixture_create_numbers(constraints);
}

static void load_numbers(int first, int count)
{
    cr_assert(fixture_load_numbers(first, count, &stored), "%s", fixture.error.message);
    cr_assert_eq(stored, (uint64_t)count);
}

/* Rows of 5 bytes and packets that hold 504 put the end of the message at every offset in a packet. */
TEST_ONE(bulk, message_may_end_anywhere_in_a_packet)
{
    fixture_start(TRANSPORT_DIRECT, NULL);
    fixture.options.packet_size = 512;
    fixture_connect();
    cr_assert_eq(connection_packet_size(fixture.connection), 512);
    fixture_create_numbers("");
    fixture_run("BEGIN TRANSACTION");
    for (int count = 1; count <= 504; count++)
        load_numbers(0, count);
    fixture_run("COMMIT");
    cr_assert_eq(fixture_number(COUNT_ROWS), 504 * 505 / 2);
}

TEST_BOTH(bulk, rows_may_come_a_byte_at_a_time)
{
    struct buffer rows = {0};

    start_with_numbers(transport, "");
    fixture_append_numbers(&rows, 1, 100);
    cr_assert(fixture_load(buffer_slice(&rows), 1, &stored), "%s", fixture.error.message);
    cr_assert_eq(fixture_number("SELECT SUM(id) FROM %s"), 5050);
    buffer_free(&rows);
}

TEST_BOTH(bulk, rows_belong_to_the_open_transaction)
{
    start_with_numbers(transport, "");
    fixture_run("BEGIN TRANSACTION");
    load_numbers(0, 100000);
    fixture_run("ROLLBACK");
    fixture_run("BEGIN TRANSACTION");
    load_numbers(0, 7);
    fixture_run("COMMIT");
    fixture_run("BEGIN TRANSACTION");
    load_numbers(0, 3);
    fixture_connect();
    cr_assert_eq(fixture_number(COUNT_ROWS), 7);
}

TEST_BOTH(bulk, connection_serves_on_after_a_refused_batch)
{
    start_with_numbers(transport, ", PRIMARY KEY (id)");
    load_numbers(1, 10);
    fixture_expect_error(fixture_load_numbers(10, 5, &stored), ERROR_SERVER, "uplicate");
    cr_assert_eq(fixture.error.number, DUPLICATE_KEY);
    cr_assert_not(connection_is_broken(fixture.connection));
    load_numbers(11, 5);
    cr_assert_eq(fixture_number(COUNT_ROWS), 15);
}

TEST_BOTH(bulk, statements_still_run_after_a_missing_table)
{
    start_with_numbers(transport, "");
    fixture.request.table = "[no such table]";
    fixture_expect_error(fixture_load_numbers(1, 1, &stored), ERROR_SERVER, "no such table");
    cr_assert_eq(fixture_number("SELECT 42"), 42);
}

TEST_BOTH(bulk, constraints_are_checked_when_asked)
{
    start_with_numbers(transport, ", CHECK (id > 0)");
    fixture.request.hints = BULK_CHECK_CONSTRAINTS;
    cr_assert_not(fixture_load_numbers(0, 2, &stored));
    cr_assert_eq(fixture.error.number, CHECK_VIOLATION, "%s", fixture.error.message);
    fixture.request.hints = BULK_TABLOCK;
    load_numbers(0, 2);
}

TEST_BOTH(bulk, null_takes_the_default_unless_kept)
{
    static struct column column = {.name = "n", .type = SQL_INT, .nullable = true, .has_default = true};
    const struct slice row = {(const uint8_t[]){WIRE_ROW_TOKEN, 0}, 2};

    fixture_start(transport, NULL);
    fixture_connect();
    fixture_create_table(&column, 1, "");
    fixture.request.hints = BULK_KEEP_NULLS;
    cr_assert(fixture_load(row, row.size, &stored), "%s", fixture.error.message);
    cr_assert_eq(fixture_number("SELECT COUNT(*) FROM %s WHERE n IS NULL"), 1);
    fixture.request.hints = 0;
    cr_assert(fixture_load(row, row.size, &stored), "%s", fixture.error.message);
    cr_assert_eq(fixture_number("SELECT SUM(n) FROM %s"), 9);
}

TEST_BOTH(bulk, identity_is_kept_when_sent_and_made_when_not)
{
    static struct column columns[] = {
        {.name = "computed", .type = SQL_INT, .generated = true},
        {.name = "id", .type = SQL_INT, .identity = true},
        {.name = "version", .type = SQL_ROWVERSION, .generated = true},
        {.name = "n", .type = SQL_INT},
    };
    const struct slice row = {(const uint8_t[]){WIRE_ROW_TOKEN, 70, 0, 0, 0, 1, 0, 0, 0}, 9};

    fixture_start(transport, NULL);
    fixture_connect();
    fixture_create_table(columns, COUNT_OF(columns), "");
    cr_assert(fixture_load(row, row.size, &stored), "%s", fixture.error.message);
    fixture.request.sent++;
    fixture.request.sent_count--;
    load_numbers(2, 1);
    cr_assert_eq(fixture_number("SELECT id FROM %s WHERE n = 1"), 70);
    cr_assert_eq(fixture_number("SELECT id FROM %s WHERE n = 2"), 71);
}

TEST_BOTH(bulk, column_that_differs_from_the_catalog_is_named)
{
    static struct column column = {.name = "amount", .type = SQL_DECIMAL, .precision = 9, .scale = 2};

    fixture_start(transport, NULL);
    fixture_connect();
    fixture_create_table(&column, 1, "");
    column.scale = 3;
    fixture_expect_error(connection_bulk_begin(fixture.connection, &fixture.request, &fixture.error),
                         ERROR_FAILED, "column amount was decimal(9,3) NOT NULL");
    fixture_connect();
    column = (struct column){.name = "n", .type = SQL_INT};
    fixture_create_table(&column, 1, "");
    column.nullable = true;
    fixture_expect_error(connection_bulk_begin(fixture.connection, &fixture.request, &fixture.error),
                         ERROR_FAILED, "describes it as int NOT NULL");
    fixture_connect();
}

TEST_ONE(bulk, freetds_refuses_text_outside_the_databases_code_page)
{
    static struct column column = {.name = "v",
                                   .type = SQL_VARCHAR,
                                   .max_bytes = 9,
                                   .collation = "Cyrillic_General_CI_AS",
                                   .code_page = 1251};

    fixture_start(TRANSPORT_FREETDS, NULL);
    fixture_connect();
    fixture_create_table(&column, 1, "");
    fixture_expect_error(connection_bulk_begin(fixture.connection, &fixture.request, &fixture.error),
                         ERROR_USAGE, "own code page: use --transport direct");
    fixture_connect();
}

static void expect_only_direct_to_send(const struct bulk_request *request, const char *words)
{
    cr_assert(transport_check_bulk(TRANSPORT_DIRECT, request, &fixture.error));
    fixture_expect_error(transport_check_bulk(TRANSPORT_FREETDS, request, &fixture.error), ERROR_USAGE,
                         words);
    cr_assert(strstr(fixture.error.message, "--transport direct"));
}

Test(bulk, freetds_refuses_beforehand_what_it_cannot_send)
{
    struct column items[] = {{.name = "a", .type = SQL_INT}, {.name = "b", .type = SQL_INT}};
    struct bulk_request request = {"t", &(struct columns){items, 2}, (const size_t[]){0, 1}, 2,
                                   .hints = BULK_TABLOCK};
    const enum sql_type undeclarable[] = {SQL_XML, SQL_VARIANT, SQL_CLR};

    cr_assert(transport_check_bulk(TRANSPORT_FREETDS, &request, &fixture.error));
    request.hints |= BULK_KEEP_NULLS;
    expect_only_direct_to_send(&request, "only one bulk hint");
    request.hints = 0;
    for (size_t i = 0; i < COUNT_OF(undeclarable); i++) {
        items[1].type = undeclarable[i];
        expect_only_direct_to_send(&request, "cannot send this type");
    }
    items[1].type = SQL_INT;
    request.sent_count = 1;
    expect_only_direct_to_send(&request, "column b int: FreeTDS cannot leave a column out");
}

TEST_ONE(bulk, column_that_the_server_describes_in_another_encoding_is_not_loaded)
{
    static struct column column = {.name = "v",
                                   .type = SQL_VARCHAR,
                                   .max_bytes = 9,
                                   .collation = "Latin1_General_100_CI_AS_SC_UTF8",
                                   .code_page = CODE_PAGE_UTF8};
    const struct slice row = {(const uint8_t[]){WIRE_ROW_TOKEN, 2, 0, 0xD0, 0x96}, 5};

    fixture_start(TRANSPORT_DIRECT, FLAGS("--port", "0"));
    fixture_connect();
    fixture_create_table(&column, 1, "");
    cr_assert(fixture_load(row, row.size, &stored), "%s", fixture.error.message);
    cr_assert_eq(fixture_number("SELECT COUNT(*) FROM %s WHERE v = N'Ж'"), 1);
    test_server_restart(&fixture.server, FLAGS("--no-utf8"));
    fixture_aim(TRANSPORT_DIRECT, fixture.server.host, fixture.server.port);
    fixture_connect();
    fixture_expect_error(fixture_load(row, row.size, &stored), ERROR_FAILED,
                         "in code page 65001 in the catalog");
}
