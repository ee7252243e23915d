#include "load/residence.h"

#include "base/memory.h"
#include "load/admit.h"
#include "target/partitions.h"
#include "value/print.h"
#include "value/row.h"

enum place {
    PLACE_UNKNOWN,
    PLACE_INSIDE,
    PLACE_ELSEWHERE,
};

static const struct column *partitioning_column(const struct load *load)
{
    return &load->table.columns.items[load->table.structure.partitioning.column];
}

void residence_note(const struct load *load, struct load_input *input, struct slice row)
{
    const struct partitioning *partitioning = &load->table.structure.partitioning;
    const struct format_summary *summary = format_summary(input->format);
    struct buffer text = {0};
    struct row_cutter cutter;

    if (partitioning->count == 0 || !row_holds(summary->sent, summary->sent_count, partitioning->column))
        return;
    row_cutter_open(&cutter, &load->table.columns, summary->sent, summary->sent_count);
    if (row_cutter_take(&cutter, &row)) {
        struct cell cell = cutter.cells[partitioning->column];

        if (cell.null || value_print(partitioning_column(load), cell.bytes, &text))
            input->first_value = json_text(cell.null ? NULL : buffer_text(&text));
    }
    row_cutter_close(&cutter);
    buffer_free(&text);
}

static enum place place_of(const struct load *load, const struct ledger_input *entry)
{
    const struct partition_filter *filter = &load->truncation.filter;
    const json_t *value = json_object_get(entry->detail, "first_value");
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

bool residence_is_elsewhere(const struct load *load, const struct ledger_input *entry)
{
    return load->truncation.partitions && place_of(load, entry) == PLACE_ELSEWHERE;
}

/* The entry is of an input of this very command, or of the export that one of them takes the place of. */
static bool is_replaced(const struct load *load, const struct ledger_input *entry, enum place place)
{
    for (size_t i = 0; i < load->input_list.count; i++) {
        if (admit_entry_fits(load, &load->inputs[i], entry) ||
            (place != PLACE_ELSEWHERE && admit_entry_has_path(&load->inputs[i], entry)))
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
 * twice. So those that only begin inside go together, and only if the counts show no row of theirs outside.
 */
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
        claims.wanted <= rows.wanted || rows.others <= surplus(claims.others, removed_before);
    for (size_t i = 0; i < state->input_count; i++) {
        const struct ledger_input *entry = &state->inputs[i];
        uint64_t claim = ledger_input_totals(entry).rows_loaded;
        enum place place = place_of(load, entry);

        if (is_replaced(load, entry, place) || (place == PLACE_INSIDE && wholly_inside) ||
            (claim > 0 && rows.others == 0)) {
            amendment_forget(amendment, entry);
            evicted += claim;
        } else if (place == PLACE_INSIDE) {
            task_note(load->task,
                      "%s seems to have rows in other partitions too, so it still counts as loaded",
                      json_text_at(entry->detail, "path"));
        }
    }

    uint64_t staying = claims.wanted + claims.others - evicted;
    uint64_t removed = removed_before + surplus(rows.wanted, evicted);
    json_set_count(table_detail, "rows_removed", removed < staying ? removed : staying);
    return true;
}
