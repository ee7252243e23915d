#include "value/row.h"

#include "base/memory.h"

struct row_slot {
    struct wire_layout layout;
    struct cell *cell;
    struct buffer spill;
};

void row_cutter_open(struct row_cutter *cutter, const struct columns *columns, const size_t *sent,
                     size_t sent_count)
{
    *cutter = (struct row_cutter){
        .columns = columns,
        .sent_count = sent_count,
        .slots = memory_zeroed(sent_count, sizeof *cutter->slots),
        .cells = memory_zeroed(columns->count, sizeof *cutter->cells),
    };
    for (size_t i = 0; i < columns->count; i++)
        cutter->cells[i].null = true;
    for (size_t i = 0; i < sent_count; i++)
        cutter->slots[i] =
            (struct row_slot){wire_layout_of(&columns->items[sent[i]]), .cell = &cutter->cells[sent[i]]};
}

void row_cutter_close(struct row_cutter *cutter)
{
    for (size_t i = 0; i < cutter->sent_count; i++)
        buffer_free(&cutter->slots[i].spill);
    free(cutter->slots);
    free(cutter->cells);
    *cutter = (struct row_cutter){0};
}

bool row_cutter_take(struct row_cutter *cutter, struct slice *rows)
{
    if (rows->size == 0)
        return false;

    struct slice rest = slice_after(*rows, sizeof(uint8_t)); /* WIRE_ROW_TOKEN */
    size_t last_left = rest.size;
    for (struct row_slot *slot = cutter->slots, *end = slot + cutter->sent_count; slot < end; slot++) {
        last_left = rest.size;
        if (slot->layout.framing <= WIRE_SHORT_SIZED) {
            if (!wire_read_cell(slot->layout, &rest, slot->cell, NULL))
                return false;
        } else {
            struct slice large = rest; /* keeps `rest` itself in registers */

            if (!wire_read_large_cell(slot->layout.framing, &large, slot->cell, &slot->spill))
                return false;
            rest = large;
        }
    }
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
