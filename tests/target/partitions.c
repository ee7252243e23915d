#include "target/partitions.h"

#include <criterion/criterion.h>
#include <stdlib.h>

Test(partitions, a_list_is_spelled_again_as_truncate_takes_it)
{
    static const char *const lists[][2] = {
        {"3", "3"}, {"5, 1,2", "1 TO 2, 5"}, {"2-4,3 to 5", "2 TO 5"}, {" 1 , 3 ", "1, 3"}};

    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        bool *wanted = partitions_parse(lists[i][0], 5);

        cr_assert_not_null(wanted, "%s", lists[i][0]);
        char *spelled = partitions_spell(wanted, 5);
        cr_expect_str_eq(spelled, lists[i][1]);
        free(spelled);
        free(wanted);
    }
}

Test(partitions, anything_but_numbers_that_are_there_is_refused)
{
    static const char *const lists[] = {
        "", "0", "6", "4-2", "1,", "-1", "1-", "1 2", "1)); DROP TABLE t", "99999999999999999999"};

    for (size_t i = 0; i < COUNT_OF(lists); i++)
        cr_expect_null(partitions_parse(lists[i], 5), "%s", lists[i]);
}
