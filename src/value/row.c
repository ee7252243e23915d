#include "value/row.h"

#include "base/memory.h"
#include "value/family.h"
#include "value/vector.h"

#define RUN_SIZE (2 * VECTOR_SIZE)

/* The lists of gathered values stay in the processor's caches, however many columns there are. */
#define MOST_GATHERED_ROWS 250
#define MOST_GATHERED_CELLS 24000

struct row_slot {
    struct wire_layout layout;
    size_t column;
    struct buffer spill;
};

/* Wide tables are mostly NULL, so a row is laid beside one that is all NULL, and the first byte that differs
 * leads to the next value. This is what a byte of that row stands for. */
struct row_place {
    uint32_t stops;     /* bit n: a run from here ends n bytes on, even if the bytes go on alike */
    uint32_t slot;      /* that the byte belongs to */
    uint16_t null_size; /* the size that means NULL */
    uint8_t depth;      /* how far into its slot the byte lies */
    bool is_ordinary;   /* its slot starts here, and is not of a large type */
};

/* How to get over the value that starts at a place. Each value waits for the stride of the one before, so
 * these are apart from the places, in a size that the processor indexes for free. */
struct row_stride {
    uint32_t next;      /* the place of the next slot */
    uint16_t size_mask; /* of the value's first two bytes, for the size that they give */
    uint8_t prefix_size;
    uint8_t overhead; /* what the value takes besides that size */
};

static struct row_stride stride_of(struct wire_layout layout, size_t next)
{
    if (layout.framing == WIRE_BYTE_SIZED)
        return (struct row_stride){(uint32_t)next, UINT8_MAX, sizeof(uint8_t), sizeof(uint8_t)};
    if (layout.framing == WIRE_SHORT_SIZED)
        return (struct row_stride){(uint32_t)next, UINT16_MAX, sizeof(uint16_t), sizeof(uint16_t)};
    return (struct row_stride){(uint32_t)next, .overhead = (uint8_t)layout.size};
}

/* A run ends in front of a value that cannot be NULL, and of the last one, whose start is wanted. */
static void prepare_places(struct row_cutter *cutter)
{
    size_t room = cutter->sent_count * sizeof(uint64_t) + RUN_SIZE;
    size_t size = 0;

    cutter->null_row = memory_zeroed(room, 1);
    cutter->places = memory_zeroed(room, sizeof *cutter->places);
    cutter->strides = memory_zeroed(room, sizeof *cutter->strides);
    for (size_t i = 0; i < cutter->sent_count; i++) {
        struct wire_layout layout = cutter->slots[i].layout;
        bool is_bare = layout.framing == WIRE_BARE;
        uint8_t *null = cutter->null_row + size;
        size_t count = is_bare ? 1 : (size_t)(wire_write_null(layout.framing, null) - null);

        for (size_t depth = 0; depth < count; depth++) {
            cutter->strides[size + depth] = stride_of(layout, size + count);
            cutter->places[size + depth] = (struct row_place){
                .stops = depth == 0 && (is_bare || i + 1 == cutter->sent_count),
                .slot = (uint32_t)i,
                .null_size = layout.framing == WIRE_BYTE_SIZED ? 0 : WIRE_SHORT_NULL,
                .depth = (uint8_t)depth,
                .is_ordinary = depth == 0 && layout.framing <= WIRE_SHORT_SIZED,
            };
        }
        size += count;
    }
    for (uint32_t ahead = 0; size-- > 0;) {
        ahead = ahead << 1 | cutter->places[size].stops;
        cutter->places[size].stops = ahead | UINT32_C(1) << (RUN_SIZE - 1);
    }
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
    prepare_places(cutter);
}

void row_cutter_close(struct row_cutter *cutter)
{
    for (size_t i = 0; i < cutter->sent_count; i++)
        buffer_free(&cutter->slots[i].spill);
    free(cutter->slots);
    free(cutter->null_row);
    free(cutter->places);
    free(cutter->strides);
    free(cutter->filled);
    free(cutter->cells);
    free(cutter->gathered);
    free(cutter->gathered_room);
    *cutter = (struct row_cutter){0};
}

/* One row under way. It stays in registers, since only code that is inlined sees it. */
struct cutting {
    struct row_cutter *cutter;
    struct slice rest;
    bool gathers;
    size_t count;     /* of values that are not NULL */
    size_t last_left; /* of `rest`, in front of the latest value */
    bool has_spilled;
};

FAST_PATH void keep_cell(struct cutting *cutting, size_t slot, struct cell cell)
{
    struct row_cutter *cutter = cutting->cutter;

    if (cutting->gathers) {
        struct slice *end = cutter->gathered[slot].end;

        *end = cell.bytes;
        cutter->gathered[slot].end = end + !cell.null;
    } else {
        size_t column = cutter->slots[slot].column;

        cutter->cells[column] = cell;
        cutter->filled[cutting->count] = column;
    }
    cutting->count += !cell.null;
}

FAST_PATH bool take_cell(struct cutting *cutting, struct row_slot *slot, size_t index)
{
    struct cell cell;

    cutting->last_left = cutting->rest.size;
    if (UNLIKELY(slot->layout.framing > WIRE_SHORT_SIZED)) {
        struct slice rest = cutting->rest;
        struct cell large;

        if (!wire_read_large_cell(slot->layout.framing, &rest, &large, &slot->spill))
            return false;
        cutting->rest = rest;
        cutting->has_spilled |= !large.null && large.bytes.data == slot->spill.data;
        cell = large;
    } else if (!wire_read_cell(slot->layout, &cutting->rest, &cell, NULL)) {
        return false;
    }
    keep_cell(cutting, index, cell);
    return true;
}

FAST_PATH bool cut_dense_row(struct cutting *cutting)
{
    struct row_slot *slots = cutting->cutter->slots;

    for (size_t i = 0, count = cutting->cutter->sent_count; i < count; i++) {
        if (!take_cell(cutting, &slots[i], i))
            return false;
    }
    return true;
}

FAST_PATH uint32_t bytes_alike(const uint8_t *left, const uint8_t *right)
{
    return vector_bits((vector)(vector_load(left) == vector_load(right))) |
           vector_bits((vector)(vector_load(left + VECTOR_SIZE) == vector_load(right + VECTOR_SIZE)))
               << VECTOR_SIZE;
}

/* The types of the values come at random here, so an ordinary one is taken without a branch on its own. */
FAST_PATH bool cut_sparse_row(struct cutting *cutting)
{
    const struct row_place *places = cutting->cutter->places;
    const struct row_stride *strides = cutting->cutter->strides;
    const uint8_t *null_row = cutting->cutter->null_row;
    const size_t last = cutting->cutter->sent_count - 1;
    const struct row_place *place;
    size_t at = 0;

    do {
        struct slice rest = cutting->rest;
        bool has_room = rest.size > RUN_SIZE;
        size_t run = has_room ? vector_first(~bytes_alike(rest.data, null_row + at) | places[at].stops) : 0;
        struct row_stride stride = strides[at + run];

        place = &places[at + run];
        at = stride.next;
        rest = slice_after(rest, run);

        size_t size = has_room ? bytes_load(rest.data, sizeof(uint16_t)) & stride.size_mask : 0;
        size_t taken = size + stride.overhead;
        if (UNLIKELY(!has_room || !place->is_ordinary || size == place->null_size || taken > rest.size)) {
            cutting->rest = (struct slice){rest.data - place->depth, rest.size + place->depth};
            if (!take_cell(cutting, &cutting->cutter->slots[place->slot], place->slot))
                return false;
            continue;
        }
        keep_cell(cutting, place->slot,
                  (struct cell){slice_after((struct slice){rest.data, taken}, stride.prefix_size), false});
        cutting->last_left = rest.size;
        cutting->rest = slice_after(rest, taken);
    } while (place->slot < last);
    return true;
}

/* Judging by the row before. */
static bool is_sparse(const struct row_cutter *cutter)
{
    return cutter->filled_count < cutter->sent_count / 2;
}

FAST_PATH bool cut_row(struct cutting *cutting)
{
    cutting->rest = slice_after(cutting->rest, sizeof(uint8_t)); /* WIRE_ROW_TOKEN */
    cutting->count = 0;

    bool whole = is_sparse(cutting->cutter) ? cut_sparse_row(cutting) : cut_dense_row(cutting);
    cutting->cutter->filled_count = whole ? cutting->count : cutting->cutter->sent_count;
    return whole;
}

bool row_cutter_take(struct row_cutter *cutter, struct slice *rows)
{
    struct cutting cutting = {cutter, *rows, .gathers = false};

    if (rows->size == 0)
        return false;
    for (size_t i = is_sparse(cutter) ? cutter->filled_count : 0; i > 0; i--)
        cutter->cells[cutter->filled[i - 1]].null = true;
    if (!cut_row(&cutting))
        return false;
    cutter->last_start = rows->size - cutting.last_left;
    *rows = cutting.rest;
    return true;
}

static size_t most_gathered_rows(const struct row_cutter *cutter)
{
    size_t rows = 1 + MOST_GATHERED_CELLS / cutter->sent_count;

    return rows < MOST_GATHERED_ROWS ? rows : MOST_GATHERED_ROWS;
}

static void empty_gathered(struct row_cutter *cutter)
{
    size_t rows = most_gathered_rows(cutter);

    if (!cutter->gathered) {
        cutter->gathered = memory_zeroed(cutter->sent_count, sizeof *cutter->gathered);
        cutter->gathered_room = memory_resize(NULL, cutter->sent_count * rows, sizeof(struct slice));
    }
    for (size_t i = 0; i < cutter->sent_count; i++) {
        struct slice *first = cutter->gathered_room + i * rows;

        cutter->gathered[i] = (struct row_values){cutter->slots[i].column, first, first};
    }
}

/* A value that was joined from chunks ends the gathering, since the next such would overwrite it. A row that
 * is not all there has left values behind, so the rows in front of it are gathered once more. */
bool row_cutter_gather(struct row_cutter *cutter, struct slice *rows)
{
    for (size_t most = most_gathered_rows(cutter); most > 0 && rows->size > 0;) {
        struct cutting cutting = {cutter, *rows, .gathers = true};
        size_t count = 0;

        empty_gathered(cutter);
        while (cut_row(&cutting)) {
            if (++count == most || cutting.rest.size == 0 || cutting.has_spilled) {
                *rows = cutting.rest;
                return true;
            }
        }
        most = count;
    }
    return false;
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
