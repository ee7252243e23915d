#include "load/generation.h"

#include <inttypes.h>

#include "target/ledger_write.h"

/* The fewest rows that the table can hold if the ledger is right. An upsert's row may add none, or delete
 * one. Where that leaves none, an empty table still starts afresh, since the same changes then do the same.
 */
static uint64_t claimed_rows(const struct ledger_state *state)
{
    uint64_t removed = (uint64_t)json_integer_value(json_object_get(state->detail, "rows_removed"));
    uint64_t added = 0;
    bool any = false;

    for (size_t i = 0; i < state->input_count; i++) {
        const json_t *detail = state->inputs[i].detail;
        uint64_t rows = ledger_input_totals(&state->inputs[i]).rows_loaded;

        added += json_object_get(detail, "manner") ? 0 : rows;
        removed += json_is_true(json_object_get(detail, "deletes")) ? rows : 0;
        any |= rows > 0;
    }
    return added > removed ? added - removed : any;
}

bool generation_is_of_other_table(const struct load *load, const struct ledger_state *state)
{
    return json_integer_value(json_object_get(state->detail, "object_id")) != load->table.object_id;
}

bool generation_judge(struct load *load, const struct ledger_state *state, bool *afresh, struct error *error)
{
    const struct table *table = &load->table;
    uint64_t claimed = claimed_rows(state);
    uint64_t count;

    /* A view or an INSTEAD OF trigger may keep rows where no count finds them. */
    bool hides_rows = table->is_view || table->has_instead_of_trigger;
    bool made_again = generation_is_of_other_table(load, state);

    *afresh = state->generation == 0 || (made_again && claimed == 0);
    if (claimed == 0)
        return true;
    if (!table_count_rows(load->control.connection, table, claimed, &count, error))
        return false;
    *afresh = !hides_rows && (count == 0 || (made_again && count < claimed));
    if (!*afresh && count < claimed && !load->settings->upsert_keys)
        return error_set(error, ERROR_USAGE,
                         "%s holds %" PRIu64 " rows, fewer than the %" PRIu64
                         " that the ledger says were loaded, so it cannot tell which are missing. %s with: "
                         "parbcp forget %s",
                         table->label, count, claimed,
                         hides_rows ? "If they are really gone, drop the entries"
                                    : "Empty the table to load afresh, or keep its rows and drop the entries",
                         table->label);
    if (!*afresh && made_again && !hides_rows)
        return error_set(error, ERROR_USAGE,
                         "%s was made again after %" PRIu64
                         " rows were loaded, and holds enough rows to be a copy of them. Empty it to load "
                         "afresh, or keep its rows and drop the ledger's entries with: parbcp forget %s",
                         table->label, claimed, table->label);
    return true;
}

json_t *generation_describe(const struct load *load)
{
    return json_pack("{s:o, s:I}", "table", json_text(load->table.label), "object_id",
                     (json_int_t)load->table.object_id);
}

bool generation_start_afresh(struct load *load, const struct ledger_state *state, bool *started,
                             struct error *error)
{
    struct amendment amendment = {.ledger = &load->ledger, .state = state};
    json_t *detail = generation_describe(load);

    amendment_start_afresh(&amendment, detail);
    json_decref(detail);
    if (!amendment_apply(&amendment, load->control.connection, started, error))
        return false;
    if (*started && claimed_rows(state) > 0)
        task_note(load->task, "%s has been emptied or made again since its last load: starting afresh",
                  load->table.label);
    return true;
}

static bool establish(struct load *load, struct ledger_state *state, struct error *error)
{
    for (;;) {
        bool afresh;
        bool started = false;

        if (!cancel_check(&load->stop, error) ||
            !ledger_read(load->control.connection, &load->ledger, load->table_key, state, error) ||
            !generation_judge(load, state, &afresh, error) ||
            (afresh && !generation_start_afresh(load, state, &started, error)))
            return false;
        if (!afresh || started) {
            load->generation = state->generation + started;
            return true;
        }
    }
}

bool generation_establish(struct load *load, struct error *error)
{
    struct tries tries = {.session = &load->control};
    struct ledger_state state = {0};

    while (session_try(&tries, error))
        tries.done =
            ledger_require(load->control.connection, &load->ledger, error) && establish(load, &state, error);
    ledger_state_free(&state);
    return tries.done;
}
