#include <criterion/criterion.h>

#include "base/slice.h"
#include "target/name.h"

static const char *or_dash(const char *part)
{
    return part ? part : "-";
}

Test(name, parts_may_be_bare_bracketed_or_quoted)
{
    static const char *const cases[][4] = {
        {"t", "-", "-", "t"},    {"s.my table", "-", "s", "my table"}, {"d.s.t", "d", "s", "t"},
        {"d..t", "d", "-", "t"}, {"[a.b].[c]]d]", "-", "a.b", "c]d"},  {"\"a\"\"b\".c", "-", "a\"b", "c"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct table_name name;
        struct error error;

        cr_assert(table_name_parse(cases[i][0], &name, &error), "%s", cases[i][0]);
        cr_expect_str_eq(or_dash(name.database), cases[i][1]);
        cr_expect_str_eq(or_dash(name.schema), cases[i][2]);
        cr_expect_str_eq(name.table, cases[i][3]);
        table_name_free(&name);
    }
}

Test(name, malformed_names_are_usage_errors)
{
    static const char *const cases[] = {"", "s.", "[t", "[a]b", "a.b.c.d", "[]", "caf\xe9"};

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct table_name name;
        struct error error;

        cr_expect_not(table_name_parse(cases[i], &name, &error), "%s", cases[i]);
        cr_expect_eq(error.kind, ERROR_USAGE);
    }
}
