#include <criterion/criterion.h>

#include "format/reading.h"
#include "support/files.h"
#include "support/ixf_file.h"

static struct buffer file;

static void free_file(void)
{
    buffer_free(&file);
}

TestSuite(ixf, .fini = free_file);

static struct sample as_it_is(const char *table)
{
    return (struct sample){.table = table, .bytes = buffer_slice(&file)};
}

static struct sample ended(const char *table)
{
    buffer_append_text(&file, IXF_FILE_END);
    return as_it_is(table);
}

/* One row of one column, which is NOT NULL and named V. */
static struct sample single(struct ixf_column column, struct slice data, const char *table)
{
    buffer_free(&file);
    column.name = "V";
    column.position = 1;
    file = IXF_FILE(1208, column);
    ixf_file_add(&file, 1, data);
    return ended(table);
}

#define ONE(table, data, ...) single((struct ixf_column){.type = __VA_ARGS__}, BYTES(data), table)
#define TEXT "v nvarchar(60)"

static void expect_rejected(struct sample sample, const char *words)
{
    struct reading reading = reading_at_any_pace(&sample);

    cr_expect(reading.rows.size == 0 && strstr(buffer_text(&reading.reasons), words), "no \"%s\" in %s%s",
              words, buffer_text(&reading.reasons), reading.error.message);
    reading_free(&reading);
}

Test(ixf, integers_and_decimals_keep_their_sign_and_scale)
{
    expect_rows(ONE(TEXT, "\x00\x80", 500), "-32768;");
    expect_rows(ONE("v int", "\xFE\xFF", 500), "4294967294;");
    expect_rows(ONE("v decimal", "\x07\x00\x00\x00", 496), "700;");
    expect_rows(ONE(TEXT, "\0\0\0\0\0\0\0\x80", 492), "-9223372036854775808;");
    expect_rows(ONE("v decimal", "\x12\x34\x5C", 484, "00502"), "12345;");
    expect_rows(ONE("v decimal", "\x01\x23\x0F", 484, "00403"), "123;");
    expect_rows(ONE(TEXT, "\x00\x00\x5D", 484, "00505"), "-0.00005;");
    expect_rows(ONE(TEXT, "\x12\x34\x56\x78\x90\x12\x34\x56\x78\x90\x12\x34\x56\x78\x90\x1B", 484, "03102"),
                "-12345678901234567890123456789.01;");
    expect_rows(ONE("v bigint", "\0\0\0\0\0\0\x92\x23\x37\x20\x36\x85\x47\x75\x80\x7C", 484, "03100"),
                "9223372036854775807;");
}

Test(ixf, numbers_follow_the_rules_of_range_and_precision_that_text_does)
{
    expect_rejected(ONE("v tinyint", "\x00\x01", 500), "\"256\" is out of range (the column holds 0 to 255)");
    expect_rejected(ONE("v bit", "\x02\x00", 500), "out of range");
    expect_rejected(ONE("v decimal", "\x07\x99\x5C", 484, "00503"), "\"7.995\" has 3 fraction digits");

    struct sample sample = ONE("v decimal", "\x07\x99\x5C", 484, "00503");
    sample.options.round = true;
    struct reading reading = reading_at_any_pace(&sample);
    cr_expect_str_eq(buffer_text(&reading.rows), "800;");
    cr_expect_eq(reading.total.rounded, 1);
    reading_free(&reading);
}

Test(ixf, bad_packed_digits_or_signs_reject_the_row)
{
    expect_rejected(ONE("v decimal", "\x1A\x34\x5C", 484, "00502"), "X'1A345C' is not a packed decimal");
    expect_rejected(ONE("v decimal", "\x12\x34\x56", 484, "00502"), "bad digits or sign");
    expect_rejected(ONE(TEXT, "\xC0\0\0\0\0\0\0\0\0\x1C", 484, "01900"), "bad digits or sign");
}

Test(ixf, floats_arrive_bit_for_bit)
{
    expect_rows(ONE("v float", "\x34\x33\x33\x33\x33\x33\xD3\x3F", 480, "00008"), "4599075939470750516;");
    expect_rows(ONE("v real", "\xCD\xCC\x5E\x42", 480, "00004"), "1113509069;");
    expect_rows(ONE("v float", "\0\0\0\0\0\0\0\x80", 480, "00008"), "9223372036854775808;");
    expect_rows(ONE("v decimal", "\xCD\xCC\x5E\x42", 480, "00004"), "5570;");
    expect_rejected(ONE("v float", "\0\0\0\0\0\0\xF8\x7F", 480, "00008"), "\"NaN\" is not finite");
}

/* The bit patterns are those of the General Decimal Arithmetic test cases. */
Test(ixf, decfloat_is_read_in_both_widths)
{
    expect_rows(ONE(TEXT, "\xD0\x03\0\0\0\0\x30\xA2", 996, "00016"), "-7.50;");
    expect_rows(ONE(TEXT, "\xFF\xFC\xF3\xCF\x3F\xFF\xFC\x77", 996, "00008"), "9999999999999999E+369;");
    expect_rows(ONE("v decimal", "\xD0\x03\0\0\0\0\0\0\0\0\0\0\0\x80\x07\x22", 996, "00034"), "750;");
    expect_rows(ONE(TEXT, "\xD0\x03\0\0\0\0\0\0\0\0\0\0\0\x80\x07\xA2", 996, "00016"), "-7.50;");
    expect_rows(ONE(TEXT, "\0\0\0\0\0\0\0\xF8", 996, "00016"), "-Infinity;");
    expect_rejected(ONE("v decimal", "\0\0\0\0\0\0\0\x7C", 996, "00016"), "\"NaN\" is not finite");
}

Test(ixf, each_column_is_decoded_from_its_own_code_page)
{
    expect_rows(ONE(TEXT, "caf\xE9 ", 452, "00005", .page = 819), "café ;");
    expect_rows(ONE(TEXT, "\2\0\xC3\xA9", 448, "00009", .page = 819), "Ã©;");
    expect_rows(ONE(TEXT, "\2\0\xC3\xA9", 456, "32700", .page = 1208), "é;");
    expect_rows(ONE(TEXT, "\3\0A\x93\xFA", 448, "00009", .page = 897, .double_page = 301), "A日;");
    expect_rows(ONE(TEXT, "\x81\x0E\x45\x62\x0F", 452, "00005", .page = 1027, .double_page = 300), "a日;");
    expect_rows(ONE(TEXT, "\x81\x0E\x45\x62\x0F", 452, "00005", .page = 290, .double_page = 300), "ｱ日;");
    expect_rows(ONE(TEXT, "\x65\xE5\0 ", 468, "00002", .double_page = 1200), "日 ;");
    expect_rows(ONE(TEXT, "\2\0\xD8\x3D\xDC\xE6", 464, "00009", .double_page = 1200), "📦;");
    expect_rows(ONE(TEXT, "\1\0\x93\xFA", 472, "00009", .double_page = 941), "日;");
    expect_rows(ONE("v nvarchar(max)", "\1\0\0\0\x65\xE5", 412, "00009", .double_page = 1200), "日;");
    expect_rejected(ONE(TEXT, "\1\0\xD8\x3D", 464, "00009", .double_page = 1200),
                    "X'D83D' is not valid UTF-16BE");
}

Test(ixf, bit_data_and_inline_lobs_are_not_converted)
{
    expect_rows(ONE("v varbinary(4)", "\0\xFF\n", 452, "00003"), "00FF0A;");
    expect_rows(ONE("v varbinary(4)", "ab", 912, "00002"), "6162;");
    expect_rows(ONE("v varbinary(4)", "\0\0", 908, "00002"), ";");
    expect_rows(ONE("v varbinary(max)", "\2\0\0\0\1\2", 404, "32700"), "0102;");
    expect_rows(ONE("v varchar(max)", "\x0C\0\0\0t.1.lob.0.3/", 408, "32700", .page = 1208), "t.1.lob.0.3/;");
    expect_error(ONE("v varbinary(4)", "\1\0", 500), ERROR_USAGE,
                 "is a number, which the varbinary column v");
}

Test(ixf, dates_and_times_have_the_width_of_their_precision)
{
    expect_rows(ONE("v date", "0001-01-03", 384), "2;");
    expect_rows(ONE("v time", "00.01.02", 388), "62;");
    expect_rows(ONE(TEXT, "2031-05-06-07.08.09.123456xx", 392), "2031-05-06-07.08.09.123456;");
    expect_rows(ONE(TEXT, "2031-05-06-07.08.09xx", 392, "00000"), "2031-05-06-07.08.09;");
    expect_rows(ONE(TEXT, "2031-05-06-07.08.09.123456789012", 392, "00012"),
                "2031-05-06-07.08.09.123456789012;");
}

static struct sample in_folder(struct sample sample)
{
    sample.options.lob_folder = files_folder();
    return sample;
}

Test(ixf, lobs_and_xml_come_from_side_files)
{
    files_write("t.001.lob", BYTES("caf\xE9\x65\xE5<a/>"));
    expect_rows(in_folder(ONE(TEXT, "t.001.lob.0.4/lob.9.9/", 964, "00289", .page = 819)), "café;");
    expect_rows(in_folder(ONE(TEXT, "t.001.lob.4.2/", 968, "00289", .double_page = 1200)), "日;");
    expect_rows(in_folder(ONE("v varbinary(max)", "t.001.lob.3.2/", 960, "00289")), "E965;");
    expect_rows(in_folder(ONE("v xml", "\x27\0<XDS FIL='t.001.lob' OFF='6' LEN='4' />", 988, "06226")),
                "<a/>;");
    expect_rows(in_folder(ONE("v varbinary(max)", "\x0C\0\0\0\0\0\0\0\2\0\0\0/u/t.001.lob   ", 916, "00267")),
                "636166E965E53C612F3E;");
    expect_rejected(in_folder(ONE(TEXT, "gone.lob.0.4/", 964, "00289", .page = 819)), "side file gone.lob");
    expect_rejected(in_folder(ONE(TEXT, "nothing", 964, "00289", .page = 819)), "malformed specifier");
}

Test(ixf, columns_are_matched_by_name_and_null_slots_are_not_read)
{
    file = IXF_FILE(819, {"LAST_NAME", 448, "00004", 1, .nullable = true, .page = 819},
                    {"ID", 500, .position = 9}, {"N", 484, "00100", 1, .record = 2, .nullable = true});
    IXF_ADD(&file, 1, "\0\0\2\0ab??\1\0");
    IXF_ADD(&file, 2, "\0\0\x7C");
    buffer_append_text(&file, "000014AOTHER       I");
    IXF_ADD(&file, 1, "\xFF\xFF\x77\x77????\2\0");
    IXF_ADD(&file, 2, "\xFF\xFF");
    expect_rows(ended("id int, n int, extra int, LastName varchar(4)"), "1,7,ab;2,NULL,NULL;");
    expect_error(as_it_is("id int, n int"), ERROR_USAGE,
                 "has a field \"LAST_NAME\", and the table has no such");

    struct sample listed = as_it_is("a int, b int");
    listed.options.columns = "-,b,a";
    expect_rows(listed, "7,1;NULL,2;");
    expect_rejects(as_it_is("id int, n int, LastName varchar(4) not null"), "1,7,ab;",
                   BYTES("000018D001    \xFF\xFF\x77\x77????\2\0"
                         "000010D002    \xFF\xFF"),
                   "2:1:NULL not allowed");
}

Test(ixf, a_damaged_row_is_rejected_whole_and_the_next_is_read)
{
    file = ixf_file_of_pairs(0);

    size_t start = file.size;
    IXF_ADD(&file, 1, "\1\0\0\0");
    IXF_ADD(&file, 1, "\2\0\0\0");
    IXF_ADD(&file, 2,
            "\0\0\x29\0"
            "0123456789012345678901234567890123456789x");
    IXF_ADD(&file, 1, "\3\0\0");
    IXF_ADD(&file, 2, "\xFF\xFF");
    IXF_ADD(&file, 1, "\4\0\0\0");
    IXF_ADD(&file, 2, "\1\0\0\0");
    IXF_ADD(&file, 1, "\5\0\0\0");
    IXF_ADD(&file, 3, "\xFF\xFF");

    size_t size = file.size - start;
    IXF_ADD(&file, 1, "\6\0\0\0");
    IXF_ADD(&file, 2, "\xFF\xFF");

    static const char *const causes[] = {"1:0:data records missing", "2:2:bad length", "3:1:record too short",
                                         "4:2:bad null indicator", "5:0:data records missing"};
    struct sample sample = ended(PAIR);
    for (size_t i = 0; i < COUNT_OF(causes); i++)
        expect_rejects(sample, "6,NULL;", (struct slice){file.data + start, size}, causes[i]);
}

Test(ixf, records_before_the_first_row_belong_to_no_row)
{
    file = ixf_file_of_pairs(0);
    buffer_append_text(&file, "000014AOTHER       I");

    size_t start = file.size;
    expect_rows(ended(PAIR), "");
    file.size = start;
    IXF_ADD(&file, 2, "\xFF\xFF");

    size_t size = file.size - start;
    IXF_ADD(&file, 1, "\6\0\0\0");
    IXF_ADD(&file, 2, "\xFF\xFF");

    struct sample sample = ended(PAIR);
    expect_rejects(sample, "6,NULL;", (struct slice){file.data + start, size}, "1:0:data records missing");
}

Test(ixf, an_application_record_that_reaches_past_the_head_is_not_a_row)
{
    const int half = FORMAT_HEAD_SIZE / 2;

    file = ixf_file_of_pairs(0);
    buffer_printf(&file, "%06d%-*s", half, half, "A");

    int rest = (int)(FORMAT_HEAD_SIZE - file.size) - 20;
    buffer_printf(&file, "%06d%-*s000034A%33s", rest, rest, "A", "");
    IXF_ADD(&file, 1, "\6\0\0\0");
    IXF_ADD(&file, 2, "\xFF\xFF");

    struct sample sample = ended(PAIR);
    struct reading reading = reading_at_any_pace(&sample);
    cr_expect_str_eq(buffer_text(&reading.rows), "6,NULL;");
    cr_expect_str_empty(buffer_text(&reading.reasons));
    reading_free(&reading);
}

Test(ixf, a_file_that_stops_anywhere_short_of_its_end_is_cut_off)
{
    file = ixf_file_of_pairs(2);

    struct sample sample = ended(PAIR);
    expect_rows(sample, "1,row;2,row;");
    for (sample.bytes.size--; sample.bytes.size > 10; sample.bytes.size -= sample.bytes.size > 3400 ? 1 : 97)
        expect_error(sample, ERROR_FAILED, "cut off");
}

Test(ixf, a_broken_chain_and_a_second_file_are_not_read_on)
{
    file = ixf_file_of_pairs(1);
    buffer_append_text(&file, "\r\n");
    expect_error(ended(PAIR), ERROR_FAILED, "in.dat:1: the chain of IXF records breaks");
    file.size -= strlen("\r\n" IXF_FILE_END);

    struct buffer second = ixf_file_of_pairs(1);
    buffer_append_text(&file, IXF_FILE_END);
    buffer_append(&file, second.data, second.size);
    buffer_free(&second);
    expect_error(ended(PAIR), ERROR_FAILED, "another IXF file begins");
}

Test(ixf, unknown_types_and_impossible_lengths_are_refused)
{
    expect_error(ONE(TEXT, "x", 777), ERROR_FAILED, "column V has the IXF type 777");
    expect_error(ONE(TEXT, "x", 484, "03200"), ERROR_FAILED, "impossible length");
    expect_error(ONE(TEXT, "x", 452, "00001", .page = 54321), ERROR_USAGE, "not a known encoding");
}
