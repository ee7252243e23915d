#include <criterion/criterion.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format/reading.h"

#define CLOB "id int, v varchar(max)"
#define IN_FOLDER .options.lob_folder = "lobs"

static char folder[] = "/tmp/parbcp-lobs-XXXXXX";

static void write_file(const char *path, struct slice bytes)
{
    FILE *file = fopen(path, "wb");

    cr_assert(file && fwrite(bytes.data, 1, bytes.size, file) == bytes.size && fclose(file) == 0);
}

static void make_folder(void)
{
    cr_assert(mkdtemp(folder) && chdir(folder) == 0 && mkdir("lobs", S_IRWXU) == 0);
    write_file("lobs/t.001.lob", BYTES("oakhazelelm\xE9\0a\0b"));
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static void remove_folder(void)
{
    nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

TestSuite(lobs, .init = make_folder, .fini = remove_folder);

Test(lobs, a_specifier_stands_for_its_part_of_the_side_file)
{
    expect_rows(SAMPLE(CLOB,
                       "1|\"t.001.lob.3.5/\"\n2|\"t.001.lob.0.0/\"\n3|\"t.001.lob.0.-1/\"\n4|\n5|\"a/\"\n",
                       IN_FOLDER),
                "1,hazel;2,;3,NULL;4,NULL;5,a/;");
    expect_rows(SAMPLE("a varchar(5), id int, b varbinary(max), c nvarchar(max)",
                       "t.001.lob.0.3/|1|t.001.lob.11.2/|t.001.lob.8.4/\n", IN_FOLDER,
                       .options.encoding = "1252"),
                "oak,1,E900,elmé;");
}

Test(lobs, an_xml_specifier_names_a_part_or_a_whole_file)
{
    write_file("lobs/a&b.xml", BYTES("<a>é</a>"));
    write_file("lobs/t.001.xml", BYTES("<a/><b/>"));
    expect_rows(
        SAMPLE(
            "id int, x xml",
            "1,\"<XDS FIL='a&amp;b.xml' SCH='S' />\"\n2,\"<XDS FIL=\"\"t.001.xml\"\" OFF='4' LEN='4' />\"\n",
            IN_FOLDER, .options.encoding = "1252"),
        "1,<a>é</a>;2,<b/>;");
    expect_rejects(SAMPLE("id int, x xml", "1,<XDS FIL='t.001.xml' OFF='x' />\n", IN_FOLDER), "",
                   BYTES("1,<XDS FIL='t.001.xml' OFF='x' />\n"), "malformed");
}

Test(lobs, a_specifier_is_never_loaded_as_text)
{
    expect_rejects(SAMPLE(CLOB, "1|t.001.lob.3.5/\n2|http://10.0.0.1/\n3|v1.2.3/\n4|<XDS FIL='t.xml' />\n"),
                   "2,http://10.0.0.1/;3,v1.2.3/;", BYTES("1|t.001.lob.3.5/\n4|<XDS FIL='t.xml' />\n"),
                   "--lob-dir");
}

Test(lobs, a_specifier_is_known_whatever_its_file_is_called)
{
    const char lines[] = "1|side.dat.0.5/\n2|tab1.001.0.5/\n";

    expect_rejects(SAMPLE(CLOB, lines), "", BYTES(lines), "--lob-dir");
    write_file("lobs/v1", BYTES("oakhazel"));
    expect_rows(SAMPLE(CLOB, "1|v1.3.5/\n", IN_FOLDER), "1,hazel;");
}

Test(lobs, nothing_outside_the_folder_is_read)
{
    write_file("other.lob", BYTES("other"));
    cr_assert(symlink("../other.lob", "lobs/link.lob") == 0 && symlink("..", "lobs/up") == 0);
    const char lines[] = "1|../other.lob.0.5/\n2|link.lob.0.5/\n3|up/other.lob.0.5/\n4|/t.001.lob.0.3/\n";
    expect_rejects(SAMPLE(CLOB, lines, IN_FOLDER), "", BYTES(lines), "outside --lob-dir");
}

Test(lobs, a_value_that_cannot_be_sent_whole_rejects_its_row)
{
    cr_assert_eq(mkfifo("lobs/pipe.lob", S_IRWXU), 0);
    const char lines[] = "1|t.001.lob.3.50/|1\n2|gone.lob.0.1/|1\n3|pipe.lob.0.1/|1\n4|t.001.lob.8.4/|1\n"
                         "5|t.001.lob.0.11/|1\n6|t.001.lob.0.3/|x\n";
    expect_rejects(SAMPLE("id int, v nvarchar(9), n int", lines, IN_FOLDER), "", BYTES(lines),
                   "ends after 16 bytes");
}

Test(lobs, utf16_side_data_needs_its_option)
{
    expect_rejects(SAMPLE(PAIR, "1|t.001.lob.12.4/\n", IN_FOLDER), "", BYTES("1|t.001.lob.12.4/\n"),
                   "--lob-encoding");
    expect_rows(SAMPLE(PAIR ", v varchar(max)", "1|t.001.lob.12.4/|t.001.lob.0.3/\n", IN_FOLDER,
                       .options.lob_encoding = "1200"),
                "1,ab,oak;");
}

Test(lobs, a_large_value_is_sent_in_parts)
{
    struct buffer side = {0};
    struct buffer rows = {0};

    /* The odd first byte puts a character across the end of each part. */
    buffer_append_text(&side, "a");
    buffer_append_text(&rows, "1,a");
    while (side.size < 2000001) {
        buffer_append_text(&side, "\x83\x7C");
        buffer_append_text(&rows, "ポ");
    }
    buffer_append_text(&rows, ",2;");
    write_file("lobs/big.lob", buffer_slice(&side));
    struct reading reading = reading_of(&SAMPLE("id int, v nvarchar(max), n int", "1|big.lob.0.2000001/|2\n",
                                                IN_FOLDER, .options.encoding = "932"),
                                        (struct pace){0});

    cr_assert(slice_equals(buffer_slice(&reading.rows), buffer_slice(&rows)));
    cr_assert_lt(reading.most_buffered, MIB / 2);
    reading_free(&reading);
    buffer_free(&side);
    buffer_free(&rows);
}
