#include "value/harness.h"

#define BYTES(text)                               \
    {                                             \
        (const uint8_t *)(text), sizeof(text) - 1 \
    }
#define EIGHT_FF "\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF"
#define UNKNOWN_SIZE "\xFE\xFF\xFF\xFF\xFF\xFF\xFF\xFF"

static const struct {
    const char *type;
    const char *text; /* NULL for NULL */
    struct slice bytes;
} values[] = {
    {"smallint not null", "-2", BYTES("\xFE\xFF")},
    {"smallint", "-2", BYTES("\2\xFE\xFF")},
    {"smallint", NULL, BYTES("\0")},
    {"money not null", "1", BYTES("\0\0\0\0\x10\x27\0\0")},
    {"decimal(5,2) not null", "-1", BYTES("\x11\0\x64\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0")},
    {"date not null", "0001-01-02", BYTES("\3\1\0\0")},
    {"datetime not null", "1899-12-31 00:00:01", BYTES("\xFF\xFF\xFF\xFF\x2C\1\0\0")},
    {"datetimeoffset(3)", "0001-01-02 00:00:00.001-00:01", BYTES("\x09\x61\xEA\0\0\1\0\0\xFF\xFF")},
    {"nvarchar(5)", "a", BYTES("\2\0a\0")},
    {"nvarchar(5)", NULL, BYTES("\xFF\xFF")},
    {"varchar(max)", "a", BYTES(UNKNOWN_SIZE "\1\0\0\0a\0\0\0\0")},
    {"varchar(max)", "", BYTES(UNKNOWN_SIZE "\0\0\0\0")},
    {"xml", NULL, BYTES(EIGHT_FF)},
    {"text", "a", BYTES("\x10" EIGHT_FF EIGHT_FF EIGHT_FF "\1\0\0\0a")},
    {"image", NULL, BYTES("\0")},
    {"sql_variant", "x", BYTES("\x0B\0\0\0\xE7\7\x09\4\xD0\0\x34\x40\x1Fx\0")},
    {"sql_variant", NULL, BYTES("\0\0\0\0")},
};

Test(wire, values_are_framed_as_tds_requires)
{
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        struct subject subject;
        char text[2 * SLICE_PADDING] = "";
        uint8_t out[KIB];

        subject_open(&subject, values[i].type, PLAIN);

        struct encoded encoded = converter_encode_null(&subject.converter, out);

        if (values[i].text) {
            memcpy(text, values[i].text, strlen(values[i].text) + 1);
            encoded = subject.converter.encode(&subject.converter, slice_of(text), out);
        }
        cr_assert_eq(encoded.status, VALUE_OK);
        cr_expect(slice_equals((struct slice){out, (size_t)(encoded.end - out)}, values[i].bytes), "%s",
                  values[i].type);
        subject_close(&subject);
    }
}

Test(wire, a_value_is_read_only_once_it_is_all_there)
{
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        struct subject subject;
        struct cell cell = {0};

        subject_open(&subject, values[i].type, PLAIN);
        for (size_t size = 0; size <= values[i].bytes.size; size++) {
            struct slice rest = {values[i].bytes.data, size};
            bool whole = size == values[i].bytes.size;

            cr_assert_eq(wire_read_cell(wire_layout_of(&subject.column), &rest, &cell, NULL), whole);
            cr_expect_eq(rest.size, whole ? 0 : size);
        }
        cr_expect_eq(cell.null, !values[i].text);
        subject_close(&subject);
    }
}

Test(wire, chunks_are_joined)
{
    struct slice rest = BYTES("\5\0\0\0\0\0\0\0\2\0\0\0ha\3\0\0\0zel\0\0\0\0next");
    struct buffer spill = {0};
    struct cell cell;

    cr_assert(wire_read_cell((struct wire_layout){WIRE_CHUNKED, 0}, &rest, &cell, &spill));
    cr_expect(slice_equals(cell.bytes, slice_of("hazel")));
    cr_expect(slice_equals(rest, slice_of("next")));
    buffer_free(&spill);
}
