/* IXF files. Chance would never spell a header, so the input steers a writer of one, and then damages the
 * file. */
#include "format/db2/definition.h"
#include "typed_table.h"

#define CHOICES 10
#define COLUMN_CHOICES 5
#define DAMAGE_CHOICES 3

static void add_column(struct buffer *file, char name, const uint8_t choices[COLUMN_CHOICES])
{
    static const unsigned types[] = {500, 496, 492, 484, 480, 996, 452, 448, 456, 408, 964, 920, 468, 464,
                                     472, 412, 968, 924, 912, 908, 404, 960, 916, 988, 384, 388, 392};
    static const unsigned lengths[] = {8, 4, 16, 34, 0, 1, 6, 12, 100, 502, 1515, 1902, 3100, 3131, 32700};
    static const char *const pages[] = {"0120800000", "0000000000", "0081900000",
                                        "0093200301", "0003700000", "0000000300"};

    buffer_printf(file, "000343C001%-256c%cNYN R%03u%s%05u%03u%06u%50s", name, choices[2] & 0x80 ? 'Y' : 'N',
                  PICK(types, choices[0]), PICK(pages, choices[2]), PICK(lengths, choices[1]),
                  1 + choices[3] % 2, 1 + choices[4] % 32, "");
}

/* Each record is a byte for its number, one for its size, and its data. */
static void add_rows(struct buffer *file, struct slice rest)
{
    while (rest.size >= 2) {
        size_t size = rest.data[1] < rest.size - 2 ? rest.data[1] : rest.size - 2;

        buffer_printf(file, "%06zu%c%03u    ", size + 8, rest.data[0] < 240 ? 'D' : 'A',
                      1 + rest.data[0] % 3 % 2);
        buffer_append(file, rest.data + 2, size);
        rest = slice_after(rest, 2 + size);
    }
    buffer_append_text(file, "000028ADB2    02.00E20310506070809");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const size_t rows_start = CHOICES + TYPED_COLUMNS * COLUMN_CHOICES + 4 * DAMAGE_CHOICES;

    if (size < rows_start)
        return 0;

    struct columns table = typed_table(data);
    struct format_options options = {.round = data[3] & 1, .encoding = data[3] >= 240 ? "1252" : NULL};
    struct input input = {.kind = INPUT_PIPE, .name = "fuzz"};
    const uint8_t *choice = data + CHOICES;
    struct buffer file = {0};
    struct buffer definition = {0};
    struct error error;

    buffer_printf(&file, "000051HIXF0002%31s0120801200  000544T001%-527sCMPC   I00003", "", "t");
    for (int i = 0; i < TYPED_COLUMNS; i++, choice += COLUMN_CHOICES)
        add_column(&file, (char)('A' + i), choice);

    size_t header_size = file.size;
    add_rows(&file, (struct slice){data + rows_start, size - rows_start});
    for (int i = data[4] % 8; i < 4; i++, choice += DAMAGE_CHOICES)
        file.data[(size_t)(choice[0] << 8 | choice[1]) % file.size] = choice[2];
    if (data[5] >= 240)
        file.size -= (size_t)(data[6] << 8 | data[7]) % file.size;

    struct slice bytes = padded_copy(file.data, file.size);
    read_twice((struct format_request){.options = &options, .table = &table, .input = &input}, bytes,
               data[8] & 1 ? 0 : header_size + data[8], data[9]);
    db2_define_tables(bytes, NULL, &definition, &error);
    free((void *)bytes.data);
    buffer_free(&definition);
    buffer_free(&file);
    return 0;
}
