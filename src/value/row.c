#include "value/row.h"

#include "base/memory.h"
#include "value/vector.h"

/* How far some bytes that are all NULLs reach. */
struct null_run {
    uint8_t slots;
    uint8_t size;
};

struct row_slot {
    struct wire_layout layout;
    size_t column;
    uint8_t nulls[VECTOR_SIZE];            /* the bytes from here on if the values are NULL */
    struct null_run runs[VECTOR_SIZE + 1]; /* by how many of those a row has */
    struct buffer spill;
};

/* A run ends in front of a value that cannot be NULL, and of the last one, whose start is wanted. */
static void prepare_runs(struct row_slot *slot, const struct row_slot *last)
{
    uint8_t nulls[VECTOR_SIZE + sizeof(uint64_t)] = {0};
    struct null_run run = {0};

    for (const struct row_slot *next = slot;
         next < last && next->layout.framing != WIRE_BARE && run.size < VECTOR_SIZE; next++) {
        run.size = (uint8_t)(wire_write_null(next->layout.framing, nulls + run.size) - nulls);
        run.slots++;
        for (size_t size = run.size; size <= VECTOR_SIZE; size++)
            slot->runs[size] = run;
    }
    memcpy(slot->nulls, nulls, sizeof slot->nulls);
}

void row_cutter_open(struct row_cutter *cutter, const struct columns *columns, const size_t *sent,
                     size_t sent_count)
{
    *cutter = (struct row_cutter){
        .columns = columns,
        .sent_count = sent_count,
        .slots = memory_zeroed(sent_count, sizeof *cutter->slots),
        .filled = memory_zeroed(sent_count + 1, sizeof *cutter->filled),
        .cells = memory_zeroed(columns->count, sizeof *cutter->cells),
    };
    for (size_t i = 0; i < columns->count; i++)
        cutter->cells[i].null = true;
    for (size_t i = 0; i < sent_count; i++)
        cutter->slots[i] = (struct row_slot){wire_layout_of(&columns->items[sent[i]]), .column = sent[i]};
    for (size_t i = 0; i < sent_count; i++)
        prepare_runs(&cutter->slots[i], &cutter->slots[sent_count - 1]);
}

void row_cutter_close(struct row_cutter *cutter)
{
    for (size_t i = 0; i < cutter->sent_count; i++)
        buffer_free(&cutter->slots[i].spill);
    free(cutter->slots);
    free(cutter->filled);
    free(cutter->cells);
    *cutter = (struct row_cutter){0};
}

/* Keeps `rest` in registers, by showing it only to code that is inlined. */
static inline bool take_cell(struct row_slot *slot, struct slice *rest, struct cell *cell)
{
    if (slot->layout.framing <= WIRE_SHORT_SIZED)
        return wire_read_cell(slot->layout, rest, cell, NULL);

    struct slice large = *rest;
    bool whole = wire_read_large_cell(slot->layout.framing, &large, cell, &slot->spill);
    *rest = large;
    return whole;
}

/* Wide tables are mostly NULL, so runs of NULLs are passed a vector at a time. */
static inline struct null_run find_nulls(const struct row_slot *slot, struct slice rest)
{
    if (rest.size < VECTOR_SIZE)
        return (struct null_run){0};
    return slot
        ->runs[vector_first(~vector_bits((vector)(vector_load(rest.data) == vector_load(slot->nulls))))];
}

bool row_cutter_take(struct row_cutter *cutter, struct slice *rows)
{
    if (rows->size == 0)
        return false;

    struct slice rest = slice_after(*rows, sizeof(uint8_t)); /* WIRE_ROW_TOKEN */
    struct cell *cells = cutter->cells;
    size_t *filled = cutter->filled;
    size_t last_left = rest.size;
    size_t count = 0;
    bool sparse = cutter->filled_count < cutter->sent_count / 2; /* judging by the row before */
    bool whole = true;

    for (size_t i = sparse ? cutter->filled_count : 0; i > 0; i--)
        cells[filled[i - 1]].null = true;
    for (struct row_slot *slot = cutter->slots, *end = slot + cutter->sent_count; slot < end; slot++) {
        if (sparse) {
            struct null_run run = find_nulls(slot, rest);

            slot += run.slots;
            rest = slice_after(rest, run.size);
        }

        size_t column = slot->column;
        last_left = rest.size;
        if (!(whole = take_cell(slot, &rest, &cells[column])))
            break;
        filled[count] = column;
        count += !cells[column].null;
    }
    cutter->filled_count = whole ? count : cutter->sent_count;
    if (!whole)
        return false;
    cutter->last_start = rows->size - last_left;
    *rows = rest;
    return true;
}

static bool follows(const struct row_cutter *cutter, const struct cell *previous, const struct sort_key *keys,
                    size_t key_count, bool strictly)
{
    for (size_t i = 0; i < key_count; i++) {
        size_t column = keys[i].column;
        enum order order = order_of(&cutter->columns->items[column], previous[i], cutter->cells[column]);

        if (order != ORDER_SAME)
            return order == (keys[i].descending ? ORDER_AFTER : ORDER_BEFORE);
    }
    return !strictly;
}

bool row_cutter_finds_sorted(struct row_cutter *cutter, struct slice rows, const struct sort_key *keys,
                             size_t key_count, bool strictly)
{
    struct cell *previous = memory_zeroed(key_count, sizeof *previous);
    bool sorted = true;

    for (bool first = true; sorted && rows.size > 0; first = false) {
        sorted =
            row_cutter_take(cutter, &rows) && (first || follows(cutter, previous, keys, key_count, strictly));
        for (size_t i = 0; i < key_count; i++)
            previous[i] = cutter->cells[keys[i].column];
    }
    free(previous);
    return sorted;
}

bool row_holds(const size_t *sent, size_t sent_count, size_t column)
{
    for (size_t i = 0; i < sent_count; i++) {
        if (sent[i] == column)
            return true;
    }
    return false;
}
