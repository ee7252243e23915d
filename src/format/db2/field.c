#include "format/db2/field.h"

#include <stdio.h>

#include "base/memory.h"
#include "base/text.h"

#define LONGEST_NAME 512

/* iconv knows a double-byte page only as a part of its mixed page. */
static const struct {
    unsigned double_byte;
    unsigned mixed;
} mixed_pages[] = {
    {300, 930},   {301, 932},   {834, 933},  {835, 937},   {837, 935},   {941, 943},
    {947, 950},   {951, 949},   {952, 954},  {971, 970},   {1362, 1363}, {1380, 1386},
    {1382, 1383}, {1385, 1386}, {4396, 930}, {4930, 1364}, {4933, 1388}, {16684, 1390},
};

/* Japanese EBCDIC has two single-byte pages for each double-byte one. These are the ones with small letters
 * where English has them. */
static const struct {
    unsigned single;
    unsigned mixed;
} latin_pages[] = {{1027, 939}, {939, 939}, {5035, 939}, {5123, 1399}, {1399, 1399}};

struct db2_field *db2_layout_add(struct db2_layout *layout)
{
    layout->fields = memory_room_for_next(layout->fields, layout->count, sizeof *layout->fields);
    layout->fields[layout->count] = (struct db2_field){.precision = DB2_UNKNOWN, .scale = DB2_UNKNOWN};
    return &layout->fields[layout->count++];
}

void db2_layout_free(struct db2_layout *layout)
{
    for (size_t i = 0; i < layout->count; i++)
        free(layout->fields[i].name);
    free(layout->fields);
    free(layout->table);
    *layout = (struct db2_layout){0};
}

/* Ledgers keep digests of this text, so its spelling and the order of the enums must not change. */
void db2_layout_sign(const struct db2_layout *layout, struct buffer *out)
{
    for (const struct db2_field *field = layout->fields; field < layout->fields + layout->count; field++) {
        buffer_printf(out, " %d/%d at %u:%u+%u+%u scale %d %s%s", field->type, field->storage,
                      field->place.part, field->place.offset, field->length_size, field->size, field->scale,
                      field->encoding.name, field->strips ? " strips" : "");
        db2_test_sign(&field->null, out);
    }
}

struct db2_test db2_test_of(struct db2_place place, struct slice bytes)
{
    struct db2_test test = {place, (uint32_t)bytes.size, .mask = UINT64_MAX};

    if (bytes.size < sizeof test.mask)
        test.mask >>= 8 * (sizeof test.mask - bytes.size);
    memcpy(test.bytes, bytes.data, bytes.size);
    return test;
}

void db2_test_sign(const struct db2_test *test, struct buffer *out)
{
    buffer_printf(out, " %u:%u=", test->place.part, test->place.offset);
    for (size_t i = 0; i < test->size; i++)
        buffer_printf(out, "%02X", test->bytes[i]);
}

char *db2_name_of(struct slice utf8)
{
    struct buffer name = {0};

    while (utf8.size > 0 && utf8.data[utf8.size - 1] == ' ')
        utf8.size--;
    text_append_printable(&name, utf8, LONGEST_NAME);
    return buffer_take_text(&name);
}

bool db2_find_encoding(struct encoding *encoding, unsigned single, unsigned double_byte, struct error *error)
{
    unsigned page = single ? single : double_byte;
    char number[sizeof "4294967295"];

    for (size_t i = 0; i < COUNT_OF(mixed_pages); i++) {
        if (mixed_pages[i].double_byte == double_byte)
            page = mixed_pages[i].mixed;
    }
    for (size_t i = 0; i < COUNT_OF(latin_pages); i++) {
        if (latin_pages[i].single == single)
            page = latin_pages[i].mixed;
    }
    snprintf(number, sizeof number, "%u", page);
    if (!encoding_find(encoding, number, error))
        return false;
    encoding_set_order(encoding, true);
    return true;
}
