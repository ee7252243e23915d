#include <criterion/criterion.h>
#include <iconv.h>

#include "format/reading.h"

/* Reads UTF-8 `text` after putting it into the encoding that iconv calls `name`. */
static void expect_recoded(const char *name, const char *word, const char *text, const char *rows)
{
    char bytes[512];
    char *input = (char *)text;
    char *output = bytes;
    size_t size = strlen(text);
    size_t room = sizeof bytes;
    iconv_t converter = iconv_open(name, "UTF-8");

    cr_assert_eq(iconv(converter, &input, &size, &output, &room), 0, "%s", name);
    iconv_close(converter);
    expect_rows((struct sample){PAIR, {(uint8_t *)bytes, sizeof bytes - room}, .options.encoding = word},
                rows);
}

static struct sample repeated(struct buffer *input, const char *line, size_t count, const char *encoding)
{
    for (size_t i = 0; i < count; i++)
        buffer_append_text(input, line);
    return (struct sample){PAIR, buffer_slice(input), .options.encoding = encoding};
}

Test(encodings, are_named_by_name_code_page_or_ccsid)
{
    expect_recoded("CP1252", "1252", "1|café €\n2|yew\n", "1,café €;2,yew;");
    expect_recoded("CP1252", "Windows-1252", "1|\"é\"\"€\"\n", "1,é\"€;");
    expect_recoded("ISO-8859-1", "latin-1", "1|Tromsø\n", "1,Tromsø;");
    expect_recoded("ISO-8859-15", "923", "1|€\n", "1,€;");
    expect_recoded("ISO-8859-2", "912", "1|Łódź\n", "1,Łódź;");
    expect_recoded("CP850", "cp850", "1|Ç\n", "1,Ç;");
    expect_recoded("EUC-KR", "970", "1|나무\n", "1,나무;");
}

Test(encodings, utf16_is_read_in_either_order_with_or_without_a_mark)
{
    /* The first three characters hold the bytes of a pipe, a line feed and a quote. */
    const char *text = "name|id\r\n\"籼ਊ∢\"\"😀\n\"|1\r\n\"yew\"|2";
    const char *rows = "1,籼ਊ∢\"😀\n;2,yew;";

    expect_recoded("UTF-16", NULL, text, rows);
    expect_recoded("UTF-16", "utf-16", text, rows);
    expect_recoded("UTF-16LE", "UTF-16", text, rows);
    expect_recoded("UTF-16BE", "1200", text, rows);
    expect_recoded("UTF-32", NULL, text, rows);
    expect_recoded("UTF-16LE", "utf-16le", "1|Ā簀Ā਀Ā\n", "1,Ā簀Ā਀Ā;");
}

Test(encodings, the_error_file_of_utf16_keeps_its_mark_and_its_bytes)
{
    struct reading reading = reading_at_any_pace(&SAMPLE(PAIR, "\xFF\xFE"
                                                               "1\0|\0\x00\xD8\n\0"
                                                               "2\0|\0a\0\n\0"));

    cr_assert_str_eq(buffer_text(&reading.rows), "2,a;");
    cr_assert(slice_equals(buffer_slice(&reading.header), BYTES("\xFF\xFE")));
    cr_assert(slice_equals(buffer_slice(&reading.rejects), BYTES("1\0|\0\x00\xD8\n\0")));
    reading_free(&reading);
}

Test(encodings, a_trail_byte_is_not_a_delimiter)
{
    expect_recoded("CP932", "932", "1|ポ表|\n2|ｱポ|\n", "1,ポ表;2,ｱポ;");
    expect_recoded("CP932", "shift_jis", "1|\"ポ\"\n2|\"ポ|\"\n", "1,ポ;2,ポ|;");
    expect_recoded("GBK", "1386", "1|億\n2|yew\n", "1,億;2,yew;");
    expect_recoded("BIG5", "950", "1|四\n", "1,四;");
    expect_recoded("GB18030", "gb18030", "1,😀億\n", "1,😀億;");
}

Test(encodings, ebcdic_lines_end_either_way)
{
    expect_recoded("IBM037", "37", "1,\"a,\"\"b\"\n2,\"é\"\n", "1,a,\"b;2,é;");
    expect_recoded("IBM1047", "IBM-1047", "NAME|ID\xC2\x85[ash]|1\xC2\x85yew|2\xC2\x85", "1,[ash];2,yew;");
    expect_recoded("IBM273", "273", "1|Müller\r\n2|\r\n", "1,Müller;2,NULL;");
    expect_rows(SAMPLE("id int, d decimal", "\xF1\x5E\xF1\x6B\xF5\x25",
                       .options.modified_by = "COLDEL0x5E DECPT0x6B CODEPAGE=500"),
                "1,150;");
}

Test(encodings, a_byte_between_shifts_is_not_a_delimiter)
{
    expect_rows(SAMPLE(PAIR, "\xF1\x6B\xC1\x0E\x42\x6B\x42\x7F\x0F\xC2\x25\xF2\x6B\x0E\x45\x62\x0F\x25",
                       .options.encoding = "939"),
                "1,A，＂B;2,日;");
}

Test(encodings, an_invalid_byte_rejects_only_its_row)
{
    expect_rejects(SAMPLE(PAIR, "1|ash\n3|\x81\n2|yew\n", .options.encoding = "1252"), TWO, BYTES("3|\x81\n"),
                   "2:2:invalid bytes");
    expect_rejects(SAMPLE(PAIR, "1|ash\n3|\x83\n2|yew\n", .options.encoding = "932"), TWO, BYTES("3|\x83\n"),
                   "not valid CP932");
    expect_rejects(SAMPLE(PAIR, "1|ash\n3|caf\xE9\n2|yew\n"), TWO, BYTES("3|caf\xE9\n"), "2:2:");
}

Test(encodings, bit_data_is_not_recoded)
{
    expect_rows(SAMPLE(PAIR ", b varbinary(9)", "1|\"\xE9\"|\"\x00\xE9\x81\n\"\"|\"\n",
                       .options.encoding = "1252", .options.binary = "raw"),
                "1,é,00E9810A227C;");
    expect_rows(SAMPLE("id int, b varbinary(9)", "1|\x01\x1A", .options.binary = "raw"), "1,011A;");
}

Test(encodings, one_that_the_head_contradicts_is_refused)
{
    struct buffer inputs[2] = {0};

    expect_error(SAMPLE(PAIR, "1\0|\0a\0\n\0"), ERROR_USAGE, "--encoding utf-16");
    expect_error(SAMPLE(PAIR,
                        "\xEF\xBB\xBF"
                        "1|a\n",
                        .options.encoding = "1252"),
                 ERROR_USAGE, "byte order mark of UTF-8");
    expect_error(SAMPLE(PAIR, "\xF1\x4F\xC1\x25\xF2\x4F\xC2\x25"), ERROR_USAGE, "--encoding");
    expect_error(repeated(&inputs[0], "1|ash\n2|caf\xE9\n", 30, NULL), ERROR_USAGE,
                 "30 of its first 60 lines");
    expect_error(repeated(&inputs[1], "1|café\n", 30, "1252"), ERROR_USAGE, "valid UTF-8");
    buffer_free(&inputs[0]);
    buffer_free(&inputs[1]);
}
