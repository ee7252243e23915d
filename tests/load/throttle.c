#include "load/throttle.h"

#include <criterion/criterion.h>

Test(throttle, conflicts_of_one_moment_halve_the_turns_once_and_calm_restores_them)
{
    struct throttle throttle;

    throttle_init(&throttle);
    throttle_set(&throttle, 4, 0);
    unsigned first = throttle_enter(&throttle);
    unsigned second = throttle_enter(&throttle);
    cr_expect_eq(throttle_leave(&throttle, first, true), 2);
    cr_expect_eq(throttle_leave(&throttle, second, true), 0);
    cr_expect_eq(throttle_leave(&throttle, throttle_enter(&throttle), true), 1);
    cr_expect_eq(throttle_leave(&throttle, throttle_enter(&throttle), true), 0);
    cr_expect_eq(throttle.allowed, 1);

    for (int i = 0; i < 1000; i++)
        throttle_leave(&throttle, throttle_enter(&throttle), false);
    cr_expect_eq(throttle.allowed, 4);
    cr_expect_eq(throttle.fewest, 1);
    throttle_destroy(&throttle);
}

Test(throttle, lasting_blocking_halves_the_turns_and_no_further_until_that_holds)
{
    struct throttle throttle;

    throttle_init(&throttle);
    throttle_set(&throttle, 4, 0);
    for (int i = 0; i < 4; i++)
        throttle_enter(&throttle);
    static const unsigned looks[][2] = {{3, 0}, {2, 0}, {3, 0}, {3, 2}, {3, 0}, {3, 0}};
    for (size_t i = 0; i < COUNT_OF(looks); i++)
        cr_expect_eq(throttle_observe(&throttle, looks[i][0]), looks[i][1], "look %zu", i);
    throttle_destroy(&throttle);
}
