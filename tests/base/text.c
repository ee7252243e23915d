#include <criterion/criterion.h>

#include "base/text.h"

static void expect_printed(const char *text, size_t limit, const char *expected)
{
    struct buffer out = {0};

    text_append_printable(&out, slice_of(text), limit);
    cr_expect_str_eq(buffer_text(&out), expected);
    buffer_free(&out);
}

Test(text, escape_sequences_and_invalid_bytes_cannot_reach_a_terminal)
{
    expect_printed("a\033[2J\n\xc2\x9b\xff", 99, "a\\x1B[2J\\x0A\\xC2\\x9B\\xFF");
    expect_printed("Łódź 😀", 99, "Łódź 😀");
}

Test(text, long_text_is_cut_between_characters)
{
    expect_printed("ééé", 3, "éé...");
}

Test(text, utf16_makes_the_round_trip)
{
    struct buffer wide = {0};
    struct buffer narrow = {0};

    cr_assert(text_append_utf16(&wide, slice_of("a😀")));
    cr_expect(slice_equals(buffer_slice(&wide), (struct slice){(const uint8_t *)"a\0\x3d\xd8\0\xde", 6}));
    cr_assert(text_append_utf8(&narrow, buffer_slice(&wide)));
    cr_expect_str_eq(buffer_text(&narrow), "a😀");
    cr_expect_not(text_append_utf16(&wide, slice_of("\xe9")));
    buffer_free(&wide);
    buffer_free(&narrow);
}
