#include "load/residence.h"

#include "base/memory.h"
#include "load/admit.h"
#include "target/partitions.h"
#include "value/print.h"
#include "value/row.h"

/* Enough to show that an input is not sorted by the partitioning column, and little beside a small file. */
#define SAMPLE_RECORDS 1000
#define SAMPLE_ROW_BYTES (4 * MIB)

enum place {
    PLACE_UNKNOWN,
    PLACE_INSIDE,
    PLACE_ACROSS,
    PLACE_ELSEWHERE,
};

static const struct column *partitioning_column(const struct load *load)
{
    return &load->table.columns.items[load->table.structure.partitioning.column];
}

static bool end_sample(struct row_sink *sink, struct error *error)
{
    (void)sink;
    return error_set(error, ERROR_FAILED, "the sample is full");
}

static bool pass_reject(struct row_sink *sink, const struct reject *reject)
{
    (void)sink;
    (void)reject;
    return true;
}

/* A fault only ends the sample. The load will meet it again, and report it. */
static struct buffer convert_sample(const struct load *load, const struct format *format, struct window head)
{
    struct position first = format_summary(format)->first_record;
    struct window window = {slice_after(head.bytes, first.offset), first.offset, head.at_end};
    struct row_sink sink = {
        .flush_size = SAMPLE_ROW_BYTES,
        .flush = end_sample,
        .reject = pass_reject,
        .tallies = memory_zeroed(load->table.columns.count, sizeof(struct column_tally)),
    };
    struct parser *parser = parser_new(format);
    struct parse_result result;
    struct cut cut = {0};
    struct error ignored;

    if (format_cut(format, window, first.line, SAMPLE_RECORDS, FORMAT_HEAD_SIZE, &cut, &ignored))
        parser_convert(parser, (struct block){{window.bytes.data, cut.size}, first}, SAMPLE_RECORDS, &sink,
                       &result, &ignored);
    parser_free(parser);
    free(sink.tallies);
    return sink.rows;
}

static void append_value(json_t *values, const struct column *column, struct cell cell)
{
    struct buffer text = {0};

    if (cell.null || value_print(column, cell.bytes, &text))
        json_array_append_new(values, json_text(cell.null ? NULL : buffer_text(&text)));
    buffer_free(&text);
}

/* The lowest and the highest partitioning value, or NULL where there is no row or no known order. */
static json_t *span_of(const struct load *load, struct row_cutter *cutter, struct slice rows)
{
    const struct column *column = partitioning_column(load);
    const struct cell *cell = &cutter->cells[load->table.structure.partitioning.column];

    if (rows.size == 0 || !row_cutter_take(cutter, &rows))
        return NULL;

    struct cell lowest = *cell;
    struct cell highest = *cell;
    while (row_cutter_take(cutter, &rows)) {
        enum order to_lowest = order_of(column, *cell, lowest);
        enum order to_highest = order_of(column, *cell, highest);

        if (to_lowest == ORDER_UNKNOWN || to_highest == ORDER_UNKNOWN)
            return NULL;
        lowest = to_lowest == ORDER_BEFORE ? *cell : lowest;
        highest = to_highest == ORDER_AFTER ? *cell : highest;
    }

    json_t *span = json_array();
    append_value(span, column, lowest);
    append_value(span, column, highest);
    return span;
}

void residence_note(const struct load *load, struct load_input *input, struct window head)
{
    const struct partitioning *partitioning = &load->table.structure.partitioning;
    const struct format_summary *summary = format_summary(input->format);
    struct row_cutter cutter;

    if (partitioning->count == 0 || !row_holds(summary->sent, summary->sent_count, partitioning->column))
        return;

    struct buffer rows = convert_sample(load, input->format, head);
    row_cutter_open(&cutter, &load->table.columns, summary->sent, summary->sent_count);
    input->span = span_of(load, &cutter, buffer_slice(&rows));
    row_cutter_close(&cutter);
    buffer_free(&rows);
}

static enum place place_of_value(const struct load *load, const json_t *value)
{
    const struct partition_filter *filter = &load->truncation.filter;
    struct literal literal;
    struct error unreadable;
    size_t partition =
        literal_read(&literal, partitioning_column(load), json_string_value(value), &unreadable)
            ? partition_of(filter, partitioning_column(load), literal.cell)
            : PARTITION_UNKNOWN;

    literal_free(&literal);
    if (!value || partition == PARTITION_UNKNOWN)
        return PLACE_UNKNOWN;
    return filter->wanted[partition] ? PLACE_INSIDE : PLACE_ELSEWHERE;
}

static enum place place_of(const struct load *load, const struct ledger_input *entry)
{
    const json_t *span = json_object_get(entry->detail, "span");
    enum place lowest = place_of_value(load, json_array_get(span, 0));
    enum place highest = place_of_value(load, json_array_get(span, 1));

    if (lowest == PLACE_UNKNOWN || highest == PLACE_UNKNOWN)
        return PLACE_UNKNOWN;
    return lowest == highest ? lowest : PLACE_ACROSS;
}

static bool reaches_outside(enum place place)
{
    return place == PLACE_ACROSS || place == PLACE_ELSEWHERE;
}

bool residence_is_elsewhere(const struct load *load, const struct ledger_input *entry)
{
    return load->truncation.partitions && reaches_outside(place_of(load, entry));
}

/* The entry is of an input of this very command, or of the export that one of them takes the place of. */
static bool is_replaced(const struct load *load, const struct ledger_input *entry, enum place place)
{
    for (size_t i = 0; i < load->input_list.count; i++) {
        if (admit_entry_fits(load, &load->inputs[i], entry) ||
            (!reaches_outside(place) && admit_entry_has_path(&load->inputs[i], entry)))
            return true;
    }
    return false;
}

/* The rows that the ledger claims, of the inputs that begin inside the partitions and of the others. */
static struct partition_rows count_claims(const struct load *load, const struct ledger_state *state)
{
    struct partition_rows claims = {0};

    for (size_t i = 0; i < state->input_count; i++)
        *(place_of(load, &state->inputs[i]) == PLACE_INSIDE ? &claims.wanted : &claims.others) +=
            ledger_input_totals(&state->inputs[i]).rows_loaded;
    return claims;
}

static uint64_t surplus(uint64_t amount, uint64_t taken)
{
    return amount > taken ? amount - taken : 0;
}

/* An entry that stays wrongly makes its input count as loaded; one that goes wrongly lets its rows be added
 * twice. So those that only begin inside go together, and only if the counts agree exactly: rows of
 * theirs outside may be outweighed by others' rows inside. */
bool residence_evict(struct load *load, struct amendment *amendment, json_t *table_detail,
                     struct error *error)
{
    const struct ledger_state *state = amendment->state;
    uint64_t removed_before = (uint64_t)json_integer_value(json_object_get(table_detail, "rows_removed"));
    struct partition_rows claims = count_claims(load, state);
    struct partition_rows rows;
    uint64_t evicted = 0;

    if (!partitions_count_rows(load->control.connection, &load->table, &load->truncation.filter, &rows,
                               error))
        return false;

    bool wholly_inside =
        claims.wanted == rows.wanted || rows.others == surplus(claims.others, removed_before);
    for (size_t i = 0; i < state->input_count; i++) {
        const struct ledger_input *entry = &state->inputs[i];
        uint64_t claim = ledger_input_totals(entry).rows_loaded;
        enum place place = place_of(load, entry);

        if (is_replaced(load, entry, place) || (place == PLACE_INSIDE && wholly_inside) ||
            (claim > 0 && rows.others == 0)) {
            amendment_forget(amendment, entry);
            evicted += claim;
        } else if (place == PLACE_INSIDE || place == PLACE_ACROSS) {
            task_note(load->task, "%s may have rows in other partitions too, so it still counts as loaded",
                      json_text_at(entry->detail, "path"));
        }
    }

    uint64_t staying = claims.wanted + claims.others - evicted;
    uint64_t removed = removed_before + surplus(rows.wanted, evicted);
    json_set_count(table_detail, "rows_removed", removed < staying ? removed : staying);
    return true;
}
