#include "binary.h"

#include <err.h>
#include <stdlib.h>

#include "format/encoding.h"

#define LONGEST_ROW 1024
#define COUNT_SIZE 2
#define IXF_FLAG_SIZE 2

enum kind {
    KIND_INTEGER,
    KIND_PACKED,
    KIND_FIXED,
    KIND_VARYING,
};

static const struct type {
    const char *start; /* of the T-SQL type */
    enum kind kind;
    unsigned size; /* 0 where the type's argument gives it */
    unsigned ixf_code;
    const char *card_word;
} types[] = {
    {"smallint", KIND_INTEGER, 2, 500, "SMALLINT"},
    {"int", KIND_INTEGER, 4, 496, "INTEGER"},
    {"bigint", KIND_INTEGER, 8, 492, "BIGINT"},
    {"decimal", KIND_PACKED, 0, 484, "DECIMAL"},
    {"datetime2", KIND_FIXED, 26, 392, "TIMESTAMP EXTERNAL"},
    {"date", KIND_FIXED, 10, 384, "DATE EXTERNAL"},
    {"char", KIND_FIXED, 0, 452, "CHAR"},
    {"varchar", KIND_VARYING, 0, 448, "VARCHAR"},
};

struct slot {
    const struct type *type;
    unsigned length; /* the type's arguments */
    unsigned scale;
    unsigned size; /* with any count, and without a null flag */
};

static struct slot slot_of(const struct field *field)
{
    struct slot slot = {.type = types};
    char *rest = strchr(field->type, '(');

    while (!slice_starts_with(slice_of(field->type), slice_of(slot.type->start))) {
        if (++slot.type == types + COUNT_OF(types))
            errx(EXIT_FAILURE, "%s has no binary form here", field->type);
    }
    slot.length = rest ? (unsigned)strtoul(rest + 1, &rest, 10) : 0;
    slot.scale = rest && *rest == ',' ? (unsigned)strtoul(rest + 1, NULL, 10) : 0;
    slot.size = slot.type->size ? slot.type->size
                : slot.type->kind == KIND_PACKED
                    ? slot.length / 2 + 1
                    : slot.length + (slot.type->kind == KIND_VARYING ? COUNT_SIZE : 0);
    return slot;
}

void binary_begin_ixf(const struct shape *shape, struct buffer *out)
{
    size_t count = shape_column_count(shape);
    unsigned position = 1;

    buffer_printf(out, "000051HIXF0002%-26s%05zu0120801200  ", "BENCH", count + 2);
    buffer_printf(out, "001604T005%-527sCMPC   I%05zu%1060s", "bench", count, "");
    for (const struct field *field = shape->fields; field->name; field++) {
        struct slot slot = slot_of(field);
        bool is_text = slot.type->kind >= KIND_FIXED;

        buffer_printf(out, "000872C%03zu%-256s%cNYN R%03u%05u00000%05u001%06u%579s", strlen(field->name),
                      field->name, field->null_percent ? 'Y' : 'N', slot.type->ixf_code, is_text ? 1208 : 0,
                      is_text ? slot.length : slot.length * 100 + slot.scale, position, "");
        position += slot.size + (field->null_percent ? IXF_FLAG_SIZE : 0);
    }
}

void binary_end_ixf(struct buffer *out)
{
    buffer_printf(out, "000028A%-12sE%14s", "BENCH", "");
}

void binary_append_card(const struct shape *shape, struct buffer *out)
{
    unsigned position = 1;

    buffer_append_text(out, "LOAD DATA EBCDIC CCSID(00037,00000,00000) INTO TABLE BENCH\n");
    for (const struct field *field = shape->fields; field->name; field++) {
        struct slot slot = slot_of(field);

        position += field->null_percent > 0;
        buffer_printf(out, "%c %s POSITION(%u:%u) %s", field == shape->fields ? '(' : ',', field->name,
                      position, position + slot.size - 1, slot.type->card_word);
        if (field->null_percent)
            buffer_printf(out, " NULLIF(%u)=X'FF'", position - 1);
        buffer_append_text(out, field[1].name ? "\n" : " )\n");
        position += slot.size;
    }
}

static void put_integer(uint8_t *out, uint64_t value, size_t size, bool big_endian)
{
    for (size_t i = 0; i < size; i++)
        out[big_endian ? size - 1 - i : i] = (uint8_t)(value >> 8 * i);
}

/* Decimals are written with all their fraction digits, or with none. */
static void put_packed(uint8_t *out, const char *text, struct slot slot)
{
    size_t nibble = 1 + (strchr(text, '.') ? 0 : slot.scale);

    out[slot.size - 1] = text[0] == '-' ? 0xD : 0xC;
    for (size_t i = strlen(text); i-- > 0;) {
        if (text[i] >= '0') {
            out[slot.size - 1 - nibble / 2] |= (uint8_t)((text[i] - '0') << nibble % 2 * 4);
            nibble++;
        }
    }
}

static void recode_to_ebcdic(uint8_t *text, size_t size)
{
    static struct buffer table;

    for (uint8_t code = (uint8_t)table.size; code <= INT8_MAX; code++) {
        struct encoding encoding;
        struct error error;

        if (!encoding_find(&encoding, "37", &error) ||
            !encoding_append(&encoding, (struct slice){&code, 1}, &table))
            errx(EXIT_FAILURE, "iconv lacks CCSID 37");
    }
    for (size_t i = 0; i < size; i++)
        text[i] = table.data[text[i]];
}

/* Returns the end of what matters in the slot. */
static uint8_t *put_value(uint8_t *out, const char *text, struct slot slot, bool mainframe)
{
    size_t size = strlen(text);

    if (slot.type->kind == KIND_INTEGER) {
        put_integer(out, strtoull(text, NULL, 10), slot.size, mainframe);
        return out + slot.size;
    }
    if (slot.type->kind == KIND_PACKED) {
        put_packed(out, text, slot);
        return out + slot.size;
    }
    if (slot.type->kind == KIND_VARYING) {
        put_integer(out, size, COUNT_SIZE, mainframe);
        out += COUNT_SIZE;
    } else {
        memset(out, ' ', slot.size);
    }

    uint8_t *end = mempcpy(out, text, size);
    if (slot.type->kind == KIND_FIXED)
        end = out + slot.size;
    if (mainframe)
        recode_to_ebcdic(out, (size_t)(end - out));
    return end;
}

void binary_recode_row(const struct shape *shape, struct buffer *rows, size_t start)
{
    bool mainframe = shape->form == FORM_UNLOAD;
    char *rest = (char *)rows->data + start;
    uint8_t record[LONGEST_ROW] = {0};
    uint8_t *at = record;
    uint8_t *end = record;

    for (const struct field *field = shape->fields; field->name; field++) {
        const char *text = strsep(&rest, (char[]){shape->delimiter, '\n', '\0'});
        size_t flag_size = !field->null_percent ? 0 : mainframe ? 1 : IXF_FLAG_SIZE;
        struct slot slot = slot_of(field);
        char date[] = "yyyy-mm-dd";

        if (field->write == field_db2_date) {
            memcpy(date, text, 4);
            memcpy(date + 5, text + 4, 2);
            memcpy(date + 8, text + 6, 2);
            text = date;
        }
        memset(at, *text ? 0 : UINT8_MAX, flag_size);
        at += flag_size;
        end = *text ? put_value(at, text, slot, mainframe) : at;
        at += slot.size;
    }
    rows->size = start;
    if (!mainframe)
        buffer_printf(rows, "%06tdD001    ", end - record + 8);
    buffer_append(rows, record, (size_t)((mainframe ? at : end) - record));
}
