#include <ctype.h>

#include "value/harness.h"

#define NOT_HEX "!not hex digits"
#define NOT_A_GUID "!not a GUID"
#define GUID_BYTES "33221100554477668899AABBCCDDEEFF"

Test(binary, hex_digits_come_in_pairs)
{
    EXPECT_EXAMPLES(PLAIN, {"varbinary(4)", "00ff7C0a", "00FF7C0A"}, {"binary(4)", " 0x01 ", "01"},
                    {"varbinary(max)", "0X", ""}, {"image", "ab", "AB"}, {"hierarchyid(892)", "5AC0", "5AC0"},
                    {"varbinary(4)", "abc", NOT_HEX}, {"varbinary(4)", "0g", NOT_HEX},
                    {"geography", "POINT(1 2)", NOT_HEX}, {"varbinary(2)", "010203", "!too long"});
}

Test(binary, raw_bytes_are_taken_as_they_are)
{
    EXPECT_EXAMPLES(((struct value_options){.raw_binary = true}), {"varbinary(4)", " \xFF\x1A ", "20FF1A20"},
                    {"varbinary(max)", "0x", "3078"}, {"varbinary(4)", "", ""},
                    {"binary(2)", "abc", "!too long"});
}

Test(binary, a_guid_has_its_first_three_groups_reversed)
{
    EXPECT_EXAMPLES(PLAIN, {"uniqueidentifier", "00112233-4455-6677-8899-aabbccddeeff", GUID_BYTES},
                    {"uniqueidentifier not null", " {00112233-4455-6677-8899-AABBCCDDEEFF} ", GUID_BYTES},
                    {"uniqueidentifier", "{00112233-4455-6677-8899-aabbccddeeff", NOT_A_GUID},
                    {"uniqueidentifier", "00112233-4455-6677-8899-aabbccddeeff0", NOT_A_GUID},
                    {"uniqueidentifier", "00112233-4455-6677-8899-aabbccddeefg", NOT_A_GUID},
                    {"uniqueidentifier", "001122334-455-6677-8899-aabbccddeeff", NOT_A_GUID},
                    {"uniqueidentifier", "00112233445566778899aabbccddeeff", NOT_A_GUID});
}

Test(binary, one_wrong_character_is_found_anywhere)
{
    struct random random = random_seeded(5);
    struct buffer text = {0};
    struct buffer expected = {0};
    struct subject subject;

    subject_open(&subject, "varbinary(max)", PLAIN);
    for (int i = 0; i < 5000; i++) {
        text.size = expected.size = 0;
        append_random(&text, &random, "0123456789abcdefABCDEF", 4 + 2 * random_below(&random, 40));
        for (size_t at = 0; at < text.size; at++)
            buffer_append_byte(&expected, (uint8_t)toupper(text.data[at]));
        subject_expect(&subject, buffer_text(&text), buffer_text(&expected));
        text.data[random_below(&random, text.size)] = (uint8_t) "/:@G`g\x10\xC1"[random_below(&random, 8)];
        subject_expect(&subject, buffer_text(&text), NOT_HEX);
    }
    subject_close(&subject);
    buffer_free(&text);
    buffer_free(&expected);
}
