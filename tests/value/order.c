#include "value/order.h"

#include "value/harness.h"
#include "value/partition.h"

static struct literal literal_of(const struct column *column, const char *text)
{
    struct literal literal;
    struct error error;

    cr_assert(literal_read(&literal, column, text, &error), "%s", error.message);
    return literal;
}

static enum order order_of_texts(const struct column *column, const char *left, const char *right)
{
    struct literal first = literal_of(column, left);
    struct literal second = literal_of(column, right);
    enum order order = order_of(column, first.cell, second.cell);

    literal_free(&first);
    literal_free(&second);
    return order;
}

Test(order, values_stand_as_the_server_sorts_them_after_null)
{
    static const struct {
        const char *type;
        const char *rising[6];
    } runs[] = {
        {"tinyint", {"0", "127", "128", "255"}},
        {"smallint", {"-32768", "-1", "0", "255", "256"}},
        {"bigint", {"-9223372036854775808", "-1", "4294967296", "9223372036854775807"}},
        {"decimal(38,2)", {"-99999999999999999999999.5", "-2", "-0.01", "0", "1", "18446744073709551616"}},
        {"money", {"-429496.7297", "-0.0001", "0", "214748.3648", "429496.7296"}},
        {"smallmoney", {"-1", "0", "1"}},
        {"real", {"-1e10", "-1", "0", "1e-10", "2"}},
        {"float", {"-1e300", "-1e-300", "0", "1e-300", "1e300"}},
        {"date", {"0001-01-01", "2020-12-31", "2021-01-01", "9999-12-31"}},
        {"time(7)", {"00:00:00", "00:00:00.0000256", "23:59:59"}},
        {"datetime2(3)", {"2020-12-31 23:59:59.999", "2021-01-01 00:00:00"}},
        {"datetimeoffset(0)",
         {"2021-01-01 10:00:00 +05:00", "2021-01-01 06:00:00 +00:00", "2021-01-01 02:00:00 -05:00"}},
        {"datetime",
         {"1753-01-01 23:00:00", "1899-12-31 12:00:00", "1900-01-01 00:00:00", "1900-01-01 00:00:01"}},
        {"smalldatetime", {"1900-01-01 23:59:00", "1900-01-02 00:00:00", "2079-06-06 00:00:00"}},
        {"uniqueidentifier",
         {"01000000-0000-0000-0000-000000000000", "00000001-0000-0000-0000-000000000000",
          "00000000-0000-0000-0001-000000000000", "00000000-0000-0000-0000-000000000001",
          "00000000-0000-0000-0000-010000000000"}},
        {"varbinary(4)", {"00", "0001", "01", "FF"}},
        {"varchar(12)", {"", "2020", "2021", "20210"}},
        {"nvarchar(12)", {"K09", "K1", "K10"}},
    };

    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        const char *previous = NULL;
        struct subject subject;

        subject_open(&subject, runs[i].type, PLAIN);
        for (size_t n = 0; n < COUNT_OF(runs[i].rising) && runs[i].rising[n];
             previous = runs[i].rising[n++]) {
            const char *text = runs[i].rising[n];

            cr_expect_eq(order_of_texts(&subject.column, previous, text), ORDER_BEFORE, "%s %s", runs[i].type,
                         text);
            cr_expect_eq(order_of_texts(&subject.column, text, previous), ORDER_AFTER, "%s %s", runs[i].type,
                         text);
            cr_expect_eq(order_of_texts(&subject.column, text, text), ORDER_SAME, "%s %s", runs[i].type,
                         text);
        }
        subject_close(&subject);
    }
}

Test(order, letters_are_ordered_only_under_a_binary_collation)
{
    static char linguistic[] = "Danish_Norwegian_CI_AS";
    static char binary[] = "Latin1_General_100_BIN2";
    struct column column = {.type = SQL_NVARCHAR, .max_bytes = 20, .collation = linguistic};

    cr_expect_eq(order_of_texts(&column, "aa", "b"), ORDER_UNKNOWN);
    cr_expect_eq(order_of_texts(&column, "a 2", "a1"), ORDER_UNKNOWN);
    cr_expect_eq(order_of_texts(&column, "ash", "ash  "), ORDER_SAME);
    column.collation = binary;
    cr_expect_eq(order_of_texts(&column, "Z", "a"), ORDER_BEFORE);
    cr_expect_eq(order_of_texts(&column, "a\t", "a"), ORDER_BEFORE);
    cr_expect_eq(order_of_texts(&column, "\xC3\xBF", "\xC4\x80"), ORDER_BEFORE);
}

Test(order, a_boundary_belongs_to_the_partition_that_its_range_says)
{
    struct column column = {.type = SQL_INT, .nullable = true};
    struct literal boundaries[] = {literal_of(&column, "10"), literal_of(&column, "20"),
                                   literal_of(&column, "30")};
    static const struct {
        const char *text;
        size_t left;
        size_t right;
    } values[] = {{NULL, 1, 1}, {"9", 1, 1},  {"10", 1, 2}, {"11", 2, 2},
                  {"20", 2, 3}, {"30", 3, 4}, {"31", 4, 4}};

    for (size_t i = 0; i < COUNT_OF(values); i++) {
        struct partition_filter filter = {.boundaries = boundaries, .boundary_count = COUNT_OF(boundaries)};
        struct literal value = literal_of(&column, values[i].text);

        cr_expect_eq(partition_of(&filter, &column, value.cell), values[i].left);
        filter.boundary_on_right = true;
        cr_expect_eq(partition_of(&filter, &column, value.cell), values[i].right);
        literal_free(&value);
    }
    for (size_t i = 0; i < COUNT_OF(boundaries); i++)
        literal_free(&boundaries[i]);
}
