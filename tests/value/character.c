#include <iconv.h>
#include <stdio.h>
#include <unistr.h>

#include "value/harness.h"

#define LONG "!too long"
#define INVALID "!invalid UTF-8"
#define MISSING "!character not in the code page"

Test(character, length_is_in_bytes_or_utf16_units_and_nothing_is_cut)
{
    EXPECT_EXAMPLES(ROUNDING, {"varchar(6)", "Tromsø", "Troms<F8>"}, {"varchar(6) 65001", "Tromsø", LONG},
                    {"varchar(4)", "walnut", LONG}, {"varchar(4) 932", "日本", "<93><FA><96>{"},
                    {"varchar(3) 932", "日本", LONG}, {"nvarchar(4)", "KЖ😀", "KЖ😀"},
                    {"nvarchar(3)", "KЖ😀", LONG}, {"nchar(2)", "日本", "日本"}, {"varchar(1)", "€", "<80>"});
}

Test(character, blanks_are_data_except_where_padding_makes_them_equal)
{
    EXPECT_EXAMPLES(PLAIN, {"varchar(8)", " fig  ", " fig  "}, {"varchar(8)", "", ""},
                    {"nvarchar(max)", "", ""}, {"text", " ", " "}, {"varchar(8)", "NULL", "NULL"},
                    {"varchar(4)", "fig  ", LONG}, {"char(4)", "fig           ", "fig"},
                    {"nchar(1)", "é  ", "é"}, {"char(2)", "   ", ""}, {"char(2)", "fig ", LONG},
                    {"char(3)", "fig\t", LONG});
}

Test(character, code_pages_have_no_best_fit)
{
    EXPECT_EXAMPLES(PLAIN, {"varchar(9)", "KЖ", MISSING}, {"varchar(9)", "Ł", MISSING},
                    {"varchar(9)", "😀", MISSING}, {"varchar(9)", "\xEF\xBF\xBD", MISSING},
                    {"text 1251", "KЖ", "K<C6>"}, {"varchar(9) 437", "é", "<82>"},
                    {"varchar(9)", "\xC2\x81\xC2\x8D\xC2\x8F\xC2\x90\xC2\x9D", "<81><8D><8F><90><9D>"},
                    {"varchar(9)", "\xC2\x80", MISSING}, {"varchar(9) 932", "¥", MISSING},
                    {"varchar(9) 932", "〜", MISSING}, {"varchar(9) 932", "∵髙", "<81><E6><FB><FC>"},
                    {"varchar(9) 1258", "ê\xCC\x81", "<EA><EC>"}, {"varchar(9) 1258", "ế", MISSING},
                    {"varchar(9) 1255", "\xD7\xA9\xD7\x81", "<F9><D1>"},
                    {"varchar(9) 1255", "\xEF\xAC\xAA", MISSING}, {"varchar(9) 0", "é", MISSING});
}

Test(character, marks_of_earlier_damage_are_loaded_and_noticed)
{
    EXPECT_EXAMPLES(
        PLAIN, {"varchar(9)", "a\x1A", "?a<1A>"}, {"nvarchar(9)", "a\xEF\xBF\xBD", "?a\xEF\xBF\xBD"},
        {"varchar(max) 65001", "é\x1A", "?é\x1A"}, {"nvarchar(9)", "\xEF\xBF\xBC", "\xEF\xBF\xBC"});
}

Test(character, xml_loses_only_its_declaration)
{
    EXPECT_EXAMPLES(PLAIN, {"xml", "<?xml version=\"1.0\" encoding=\"UTF-8\" ?><a>é</a>", "<a>é</a>"},
                    {"xml", "\xEF\xBB\xBF<?xml\nversion='1.0' encoding='latin1'?>\n<a/>", "\n<a/>"},
                    {"xml", "<?xml-stylesheet href='a'?><a/>", "<?xml-stylesheet href='a'?><a/>"},
                    {"xml", " <a/>", " <a/>"}, {"ntext", "<?xml version='1.0'?>", "<?xml version='1.0'?>"},
                    {"json", "{\"a\":\"é\"}", "{\"a\":\"é\"}"}, {"json", " ", "NULL"},
                    {"sql_variant", "007 Ж", "007 Ж"});
}

Test(character, malformed_utf8_is_found_at_every_place_in_a_vector)
{
    static const char *const malformed[] = {"\x80",
                                            "\xC3",
                                            "\xC0\xAF",
                                            "\xE0\x9F\xBF",
                                            "\xE6\x97",
                                            "\xED\xA0\x80",
                                            "\xF0\x8F\xBF\xBF",
                                            "\xF0\x9F\x98",
                                            "\xF4\x90\x80\x80",
                                            "\xC3\xA9\xA9",
                                            "\xC3\x1A"};
    char text[128];

    for (size_t i = 0; i < COUNT_OF(malformed); i++) {
        for (int place = 0; place < 70; place++) {
            snprintf(text, sizeof text, "%*s%s%s", place, "", malformed[i], place % 3 ? "" : "tail");
            EXPECT_EXAMPLES(PLAIN, {"nvarchar(99)", text, INVALID}, {"text 65001", text, INVALID},
                            {"varchar(99)", text, INVALID});
        }
    }
}

Test(character, a_variant_holds_8000_bytes)
{
    struct subject subject;
    char text[4002] = "";

    subject_open(&subject, "sql_variant", PLAIN);
    memset(text, 'x', 4000);
    subject_expect(&subject, text, text);
    text[4000] = 'x';
    subject_expect(&subject, text, LONG);
    subject_close(&subject);
}

/* Runs of characters from around the edges of UTF-8's forms. */
static void append_characters(struct buffer *text, struct random *random, size_t count)
{
    static const ucs4_t starts[] = {' ',    'a',    'a',    'a',     0x78,    0x410,   0x7F8,   0x4E00,
                                    0xD7F0, 0xE000, 0xFFE0, 0x10000, 0x1F5F8, 0x2A9B8, 0x3FFF8, 0x10FFF0};
    ucs4_t start = 'a';

    while (count-- > 0) {
        if (random_below(random, 6) == 0)
            start = starts[random_below(random, COUNT_OF(starts))];
        text->size += (size_t)u8_uctomb(buffer_reserve(text, 4), start + (ucs4_t)random_below(random, 16), 4);
    }
}

Test(character, random_text_is_valid_exactly_when_libunistring_says_so)
{
    static const char *const types[] = {
        "nvarchar(16)", "nvarchar(30)",     "nvarchar(44)",      "nvarchar(64)",      "nvarchar(4000)",
        "ntext",        "varchar(9) 65001", "varchar(32) 65001", "varchar(48) 65001", "varchar(900) 65001"};
    struct random random = random_seeded(4);
    struct buffer text = {0};

    buffer_grow(&text, KIB);
    for (int i = 0; i < 40000; i++) {
        struct subject subject;
        size_t size = 0;

        text.size = 0;
        append_characters(&text, &random, 1 + random_below(&random, 80));
        if (random_below(&random, 2))
            text.data[random_below(&random, text.size)] = (uint8_t)(0x7F + random_below(&random, 0x81));
        if (random_below(&random, 8) == 0)
            text.size--;
        for (size_t at = 0; at < text.size; at++)
            size += ((text.data[at] & 0xC0) != 0x80) * 2 + (text.data[at] >= 0xF0) * 2;
        subject_open(&subject, types[random_below(&random, COUNT_OF(types))], PLAIN);

        const char *shown = subject_convert(&subject, buffer_slice(&text));
        bool valid = !u8_check(text.data, text.size);
        bool fits = (subject.type[0] == 'n' ? size : text.size) <= (size_t)subject.column.max_bytes;
        bool right =
            (!valid && strcmp(shown, INVALID) == 0) || (!fits && strcmp(shown, LONG) == 0) ||
            (valid && fits && strcmp(shown + !!strstr(shown, "\xEF\xBF\xBD"), buffer_text(&text)) == 0);

        if (!right)
            cr_assert_fail("%s: \"%s\" gave %s", subject.type, buffer_text(&text), shown);
        subject_close(&subject);
    }
    buffer_free(&text);
}

/* Converts with iconv, and returns false if it cannot. */
static bool recode(iconv_t converter, struct slice text, struct buffer *out)
{
    size_t room = 4 * text.size;
    char *input = (char *)text.data;
    char *output = (char *)buffer_reserve(out, room);

    if (iconv(converter, &input, &text.size, &output, &room) == (size_t)-1)
        return false;
    out->size = (size_t)((uint8_t *)output - out->data);
    return true;
}

/* Appends each character beyond the controls that iconv brings back unchanged, and its code. */
static void list_repertoire(unsigned page, struct buffer *text, struct buffer *codes)
{
    char name[16];
    struct buffer back = {0};

    snprintf(name, sizeof name, "CP%u", page);

    iconv_t encoder = iconv_open(name, "UTF-8");
    iconv_t decoder = iconv_open("UTF-8", name);

    for (ucs4_t character = 0xA0; character < 0xFFFD; character++) {
        uint8_t bytes[4];
        int size = u8_uctomb(bytes, character, sizeof bytes);
        struct slice one = {bytes, (size_t)size};
        size_t before = codes->size;

        back.size = 0;
        if (size > 0 && recode(encoder, one, codes) &&
            recode(decoder, slice_after(buffer_slice(codes), before), &back) &&
            slice_equals(buffer_slice(&back), one))
            buffer_append(text, one.data, one.size);
        else
            codes->size = before;
    }
    iconv_close(encoder);
    iconv_close(decoder);
    buffer_free(&back);
}

Test(character, every_character_of_a_code_page_gets_iconvs_code)
{
    static const unsigned pages[] = {437,  850,  874,  932,  936,  949,  950,
                                     1250, 1251, 1252, 1253, 1254, 1256, 1257};

    for (size_t i = 0; i < COUNT_OF(pages); i++) {
        struct buffer text = {0};
        struct buffer codes = {0};
        struct subject subject;
        char type[32];

        list_repertoire(pages[i], &text, &codes);
        snprintf(type, sizeof type, "varchar(max) %u", pages[i]);
        subject_open(&subject, type, PLAIN);
        subject_convert(&subject, buffer_slice(&text));
        cr_expect(codes.size > 90 && slice_equals(buffer_slice(&subject.bytes), buffer_slice(&codes)), "%s",
                  type);
        subject_close(&subject);
        buffer_free(&text);
        buffer_free(&codes);
    }
}

Test(character, random_text_in_a_single_byte_page_is_what_iconv_makes_or_is_refused)
{
    static const char *const pages[] = {"437", "874", "1250", "1251", "1252", "1253"};
    struct random random = random_seeded(11);
    struct buffer text = {0};
    struct buffer codes = {0};

    for (size_t i = 0; i < COUNT_OF(pages); i++) {
        struct subject subject;
        char name[32];

        snprintf(name, sizeof name, "varchar(max) %s", pages[i]);
        subject_open(&subject, name, PLAIN);
        snprintf(name, sizeof name, "CP%s", pages[i]);

        iconv_t decoder = iconv_open("UTF-8", name);

        for (int round = 0; round < 2000; round++) {
            uint64_t rarity = 1 + random_below(&random, 40);
            bool has_stranger = false;

            text.size = codes.size = 0;
            buffer_append(&text, "a", 1);
            buffer_append(&codes, "a", 1);
            for (uint64_t left = random_below(&random, 150); left > 0; left--) {
                uint8_t code =
                    random_below(&random, rarity) ? 'a' : (uint8_t)(0x80 + random_below(&random, 0x80));

                if (recode(decoder, (struct slice){&code, 1}, &text))
                    buffer_append(&codes, &code, 1);
                if (random_below(&random, 500) == 0) {
                    buffer_printf(&text, "%s", random_below(&random, 2) ? "ө" : "日");
                    has_stranger = true;
                }
            }

            const char *shown = subject_convert(&subject, buffer_slice(&text));

            if (has_stranger ? strcmp(shown, MISSING) != 0
                             : !slice_equals(buffer_slice(&subject.bytes), buffer_slice(&codes)))
                cr_assert_fail("%s: \"%s\" gave %s", name, buffer_text(&text), shown);
        }
        iconv_close(decoder);
        subject_close(&subject);
    }
    buffer_free(&text);
    buffer_free(&codes);
}
