#include "value/row.h"

#include <criterion/criterion.h>

#include "base/memory.h"

#define COLUMN_COUNT 90
#define ROW_COUNT 700
#define MOST_SIZE 511

/* Rows of every framing, from all NULL to all filled, and the size of each value: -1 for NULL. */
static struct column items[COLUMN_COUNT];
static const struct columns columns = {items, COLUMN_COUNT};
static size_t sent[COLUMN_COUNT];
static int sizes[ROW_COUNT][COLUMN_COUNT];
static struct buffer rows;
static struct row_cutter cutter;

/* Values are made of the bytes that NULLs are made of. */
static uint8_t filling_of(size_t row)
{
    return row % 2 ? UINT8_MAX : 0;
}

static void append_number(uint64_t number, size_t size)
{
    buffer_append(&rows, &number, size);
}

static void append_bytes(size_t row, size_t size)
{
    memset(buffer_reserve(&rows, size), filling_of(row), size);
    rows.size += size;
}

static int append_value(size_t row, struct wire_layout layout, unsigned choice)
{
    static const size_t varying[] = {0, 1, 2, 255, 256, MOST_SIZE};
    size_t size = layout.size ? layout.size : varying[choice % COUNT_OF(varying)];

    if (layout.framing != WIRE_CHUNKED) {
        append_number(size, layout.framing == WIRE_BARE ? 0 : layout.framing == WIRE_BYTE_SIZED ? 1 : 2);
        append_bytes(row, size);
        return (int)size;
    }
    append_number(size == MOST_SIZE ? size : WIRE_CHUNKED_UNKNOWN_SIZE, sizeof(uint64_t));
    for (size_t done = 0, chunk; done < size; done += chunk) {
        chunk = size - done > 256 ? 256 : size - done;
        append_number(chunk, sizeof(uint32_t));
        append_bytes(row, chunk);
    }
    append_number(0, sizeof(uint32_t));
    return (int)size;
}

static void set_up(void)
{
    static const struct column kinds[] = {
        {.type = SQL_INT, .nullable = true},
        {.type = SQL_VARBINARY, .max_bytes = MOST_SIZE},
        {.type = SQL_DECIMAL},
        {.type = SQL_VARBINARY, .max_bytes = COLUMN_UNLIMITED},
        {.type = SQL_SMALLINT},
    };
    static const unsigned percent_filled[] = {0, 3, 10, 10, 40, 100, 90};
    unsigned seed = 1;

    for (size_t i = 0; i < COLUMN_COUNT; i++) {
        items[i] = kinds[i % (i < 10 ? COUNT_OF(kinds) : 3)];
        sent[i] = i;
    }
    for (size_t row = 0; row < ROW_COUNT; row++) {
        buffer_append_byte(&rows, WIRE_ROW_TOKEN);
        for (size_t i = 0; i < COLUMN_COUNT; i++) {
            struct wire_layout layout = wire_layout_of(&items[i]);

            sizes[row][i] = -1;
            if (layout.framing == WIRE_BARE ||
                (unsigned)rand_r(&seed) % 100 < percent_filled[row % COUNT_OF(percent_filled)])
                sizes[row][i] = append_value(row, layout, (unsigned)rand_r(&seed));
            else
                rows.size =
                    (size_t)(wire_write_null(layout.framing, buffer_reserve(&rows, sizeof(uint64_t))) -
                             rows.data);
        }
    }
    row_cutter_open(&cutter, &columns, sent, COLUMN_COUNT);
}

static void tear_down(void)
{
    row_cutter_close(&cutter);
    buffer_free(&rows);
}

TestSuite(row, .init = set_up, .fini = tear_down);

static bool is_value_of(struct slice value, size_t row, size_t column)
{
    bool same = (int)value.size == sizes[row][column];

    for (size_t i = 0; i < value.size; i++)
        same &= value.data[i] == filling_of(row);
    return same;
}

/* The rows arrive in parts that end anywhere. */
static bool arrive(struct slice *rest)
{
    size_t left = (size_t)(rows.data + rows.size - (rest->data + rest->size));
    size_t part = left % 2 ? 37 : 9001;

    rest->size += part < left ? part : left;
    return left > 0;
}

Test(row, each_cell_is_found_among_nulls_of_any_framing)
{
    size_t row = 0;
    size_t wrong = 0;

    for (struct slice rest = {rows.data, 0}; arrive(&rest);) {
        for (; row_cutter_take(&cutter, &rest); row++) {
            for (size_t i = 0; i < COLUMN_COUNT; i++)
                wrong +=
                    cutter.cells[i].null ? sizes[row][i] >= 0 : !is_value_of(cutter.cells[i].bytes, row, i);
        }
    }
    cr_expect_eq(row, ROW_COUNT);
    cr_expect_eq(wrong, 0);
}

static size_t next_filled(size_t row, size_t column)
{
    while (row < ROW_COUNT && sizes[row][column] < 0)
        row++;
    return row;
}

Test(row, each_value_is_gathered_once_under_its_column)
{
    size_t next[COLUMN_COUNT] = {0};
    size_t wrong = 0;

    for (struct slice rest = {rows.data, 0}; arrive(&rest);) {
        while (row_cutter_gather(&cutter, &rest)) {
            for (size_t i = 0; i < COLUMN_COUNT; i++) {
                for (const struct slice *value = cutter.gathered[i].first; value < cutter.gathered[i].end;
                     value++) {
                    size_t row = next_filled(next[i], i);

                    wrong += row == ROW_COUNT || !is_value_of(*value, row, i);
                    next[i] = row + (row < ROW_COUNT);
                }
            }
        }
    }
    for (size_t i = 0; i < COLUMN_COUNT; i++)
        wrong += next_filled(next[i], i) != ROW_COUNT;
    cr_expect_eq(wrong, 0);
}
