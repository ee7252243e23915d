/* parbcp verify: each kind of difference is planted, found and named. */
#include <fcntl.h>
#include <unistd.h>

#include "support/report.h"

#define ROWS 600

static const char *table;

/* Row 7 is on line 8 of a.dat, after a record of two lines. The table is filled by T-SQL, as by any tool. */
static void set_up(void)
{
    struct buffer rows = {0};
    struct buffer values = {0};

    scene_open();
    table = scene_table("id int not null, name nvarchar(40) null, amount decimal(9,2) null, day date null");
    buffer_append_text(&rows, "1|\"two\nlines\"||\n");
    buffer_append_text(&values, "(1, 'two\nlines', NULL, NULL)");
    for (int id = 2; id <= ROWS; id++) {
        buffer_printf(&rows, "%d|\"row %d\"|%d.25|2020-01-%02d\n", id, id, id, id % 28 + 1);
        buffer_printf(&values, ", (%d, 'row %d', %d.25, '2020-01-%02d')", id, id, id, id % 28 + 1);
        if (id % 300 == 0) {
            scene_sql("INSERT INTO %s VALUES %s", table, buffer_text(&values) + (id > 300));
            values.size = 0;
        }
    }
    files_write("a.dat", buffer_slice(&rows));
    buffer_free(&rows);
    buffer_free(&values);
}

TestSuite(verify, .init = set_up, .fini = scene_close);

#define verify_with(...) scene_run("verify", table, "a.dat", __VA_ARGS__)

static void change(const char *assignment, const char *condition)
{
    scene_sql("UPDATE %s SET %s WHERE %s", table, assignment, condition);
}

/* Returns the run with --key. */
static struct run expect_difference(const char *columns)
{
    struct run plain = verify_with(NULL);
    struct run keyed = verify_with("--key", "ID", "-b", "70");

    expect_status(plain, 1);
    expect_status(keyed, 1);
    expect_at(plain, "same", "false");
    expect_at(plain, "columns_differing", columns);
    return keyed;
}

Test(verify, a_table_that_another_tool_filled_is_the_same_by_every_method)
{
    struct run run = verify_with("--key=id");

    expect_status(run, 0);
    expect_said(run, "Result: the same, in every value of every row.");
    expect_at(run, "same", "true");
    expect_reported(run, "rows_accepted", ROWS);
    expect_reported(run, "rows_in_table", ROWS);
    expect_text(report_at(run, "hash_of_inputs"), report_at(run, "hash_of_table"));

    struct run partial = verify_with("--quick", "--sample=300", "--key=id,name");
    expect_status(partial, 0);
    expect_reported(partial, "rows_sampled", 300);
    expect_at(partial, "columns/2/inputs",
              "{'nulls':1,'minimum':'2.25','maximum':'600.25','sum':'180448.75'}");
}

Test(verify, one_changed_character_is_found)
{
    change("name = 'Row 7'", "id = 7");
    struct run run = expect_difference("['name']");
    expect_said(run, "a.dat:8: id = 7 differs\n    name: \"row 7\" in the input, \"Row 7\" in the table");
    expect_at(run, "differences",
              "[{'kind':'changed','file':'a.dat','line':8,'key':{'id':'7'},"
              "'columns':[{'name':'name','input':'row 7','table':'Row 7'}]}]");
}

Test(verify, a_trailing_blank_in_a_varying_column_is_a_difference)
{
    change("name = 'row 7 '", "id = 7");
    expect_at(expect_difference("['name']"), "differences/0/columns/0/table", "'row 7 '");
}

Test(verify, null_is_not_the_empty_string_nor_zero)
{
    files_write_text("b.dat", "0|||\n");
    scene_sql("INSERT INTO %s VALUES (0, '', 0, NULL)", table);
    struct run run = verify_with("b.dat", "--key=id");
    expect_status(run, 1);
    expect_at(run, "differences/0/columns",
              "[{'name':'name','input':null,'table':''},{'name':'amount','input':null,'table':'0.00'}]");
    expect_said(run, "b.dat:1: id = 0 differs\n    name: NULL in the input, \"\" in the table");
}

Test(verify, a_missing_row_is_found)
{
    scene_sql("DELETE FROM %s WHERE id = 500", table);
    struct run run = expect_difference("['id','name','amount','day']");
    expect_said(run, "1 row too few");
    expect_said(run, "a.dat:501: id = 500 is missing from the table");
}

/* With the count right, and hashes that an exclusive or would cancel. */
Test(verify, rows_that_are_doubled_in_pairs_are_found)
{
    files_write_text("b.dat", "0|\"twin\"||\n0|\"twin\"||\n");
    scene_sql("INSERT INTO %s SELECT * FROM %s WHERE id = 7 UNION ALL SELECT * FROM %s WHERE id = 7", table,
              table, table);
    struct run run = verify_with("b.dat", "--key=id");
    expect_status(run, 1);
    expect_reported(run, "rows_in_table", ROWS + 2);
    expect_reported(run, "rows_differing", 4);
    expect_at(run, "differences/1/kind", "'doubled'");
    expect_at(run, "differences/1/line", "8");
    expect_at(run, "differences/3/kind", "'missing'");
}

Test(verify, a_row_that_no_input_has_is_found)
{
    scene_sql("INSERT INTO %s VALUES (9000, NULL, NULL, NULL)", table);
    expect_at(expect_difference("['id','name','amount','day']"), "differences",
              "[{'kind':'extra','file':null,'line':null,'key':{'id':'9000'},'columns':[]}]");
}

Test(verify, values_swapped_between_rows_are_found_and_their_column_named)
{
    change("amount = 17.50 - amount", "id IN (7, 10)");
    struct run run = expect_difference("['amount']");
    expect_said(run, "values are in other rows");
    expect_at(run, "differences/0/columns", "[{'name':'amount','input':'7.25','table':'10.25'}]");
    expect_at(run, "differences/1/line", "11");
    expect_status(verify_with("--quick"), 0);
}

Test(verify, the_first_of_many_differences_are_listed_in_the_order_of_their_lines)
{
    change("day = DATEADD(day, 1, day)", "id > 100");
    struct run run = expect_difference("['day']");
    expect_reported(run, "rows_differing", 500);
    expect_at(run, "differences/0/line", "102");
    expect_at(run, "differences/19/line", "121");
    expect_said(run, "And 480 more.");
}

Test(verify, more_differences_than_memory_holds_are_listed_for_a_part_of_the_keys)
{
    const char *pairs = scene_table(SCENE_PAIR);

    expect_status(scene_run("load", pairs, scene_rows("b.dat", 1, 5000)), 0);
    scene_sql("UPDATE %s SET name = 'other'", pairs);
    struct run run = scene_run("verify", pairs, "b.dat", "--key=id", "--memory=1M");
    expect_status(run, 1);
    expect_at(run, "all_keys_searched", "false");
    for (int i = 0; i < 20; i++) {
        expect_at(run, scene_text("differences/%d/kind", i), "'changed'");
        expect_at(run, scene_text("differences/%d/key/id", i),
                  scene_text("'%s'", report_at(run, scene_text("differences/%d/line", i))));
    }

    files_write_text("c.dat", "1|other\n");
    expect_said(scene_run("verify", pairs, "c.dat", "--key=name", "--memory=1M"),
                "too many have the same --key");
}

Test(verify, quick_names_the_figures_that_differ)
{
    change("day = DATEADD(day, 1, day), name = 'row', amount = NULL", "id = 7");
    struct run run = verify_with("--quick");
    expect_status(run, 1);
    expect_at(run, "columns_differing", "['name','amount','day']");
    expect_said(run, "DIFFERENT: minimum, sum");
    expect_said(run, "DIFFERENT: nulls, sum");
    expect_at(run, "columns/2/table/sum", "'180441.50'");
}

Test(verify, a_sample_finds_changed_missing_and_doubled_rows)
{
    change("amount = 1", "id = 7");
    scene_sql("DELETE FROM %s WHERE id = 8; INSERT INTO %s SELECT * FROM %s WHERE id = 9", table, table,
              table);
    struct run run = verify_with("--sample=1000", "--key=id");
    expect_status(run, 1);
    expect_reported(run, "rows_sampled", ROWS);
    expect_reported(run, "rows_differing", 3);
    expect_said(run, "a.dat:8: id = 7 differs");
    expect_said(run, "a.dat:9: id = 8 is missing");
    expect_said(run, "a.dat:10: id = 9 is in the table once too often");
}

Test(verify, each_sample_is_of_other_rows)
{
    change("amount = 1", "id > 0");
    struct run first = verify_with("--sample=20", "--key=id");
    struct run second = verify_with("--sample=20", "--key=id");
    expect_reported(first, "rows_differing", 20);
    cr_expect_str_neq(report_at(first, "differences"), report_at(second, "differences"));
}

Test(verify, where_compares_a_part_of_the_table)
{
    const char *const where = "--where=id < 0 OR id <= 600 -- this year";

    scene_sql("INSERT INTO %s VALUES (9000, 'next year', 1, NULL)", table);
    expect_said(verify_with(NULL), "--where compares a part");
    expect_status(verify_with(where), 0);
    expect_status(verify_with(where, "--quick", "--sample=9", "--key=id"), 0);
    expect_status(verify_with("--where=id < 600"), 1);
}

Test(verify, a_wrong_option_is_refused_before_anything_is_read)
{
    static const char *const cases[][2] = {
        {"--where=no_such = 1", "--where no_such = 1: "},
        {"--key=no_such", "has no column \"no_such\""},
        {"--sample=5", "--sample needs --key"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct run run = verify_with(cases[i][0]);

        expect_status(run, 2);
        expect_said(run, cases[i][1]);
        expect_status(scene_run("load", table, "a.dat", "--verify", cases[i][0]), 2);
        expect_status(scene_run("load", table, "a.dat", cases[i][0]), 2);
    }
    expect_text(scene_sql("SELECT COUNT(*) FROM %s", table), "600\n");
}

static struct run run_with_pipe(const char *command, const char *option)
{
    struct buffer rows = files_read("a.dat");
    int ends[2];

    cr_assert_eq(pipe2(ends, O_CLOEXEC), 0);
    cr_assert_eq(write(ends[1], rows.data, rows.size), (ssize_t)rows.size);
    close(ends[1]);
    buffer_free(&rows);

    struct run run = scene_finish(scene_start_reading(ends[0], command, table, "-", option));
    close(ends[0]);
    return run;
}

Test(verify, a_pipe_is_compared_but_never_read_twice)
{
    expect_status(run_with_pipe("verify", "--key=id"), 0);
    expect_status(run_with_pipe("load", "--verify"), 2);
    change("amount = 1", "id = 7");
    struct run run = run_with_pipe("verify", "--key=id");
    expect_status(run, 1);
    expect_at(run, "columns_differing", "['amount']");
    expect_said(run, "a pipe does not allow");
}

Test(verify, a_connection_lost_among_the_rows_causes_no_false_alarm)
{
    SCENE_NEEDS_TEST_SERVER("injects a fault");
    static const char cut[] = "EXEC sp_test_fault @point = 'send', @action = 'cut', @bytes = %d";

    scene_sql(cut, 12000);
    struct run same = verify_with("-a", "512");
    expect_status(same, 0);
    expect_reported(same, "retries", 1);

    change("amount = 1", "id = 7");
    scene_sql(cut, 38000);
    struct run second_reading = verify_with("-a", "512", "--key=id");
    expect_reported(second_reading, "retries", 1);
    expect_reported(second_reading, "rows_differing", 1);
}
