#include "load/whole.h"

#include "base/clock.h"
#include "load/feeder.h"
#include "load/reject.h"
#include "load/transaction.h"
#include "target/fault.h"

struct whole {
    struct feeder feeder;
    struct load_input *input;
    struct transaction *transaction;
    struct hasher *hasher; /* of the open transaction's bytes, and */
    json_t *rejects;       /* its rejects: both for the ledger only */
    double idle_since;
    bool ledger_must_tell; /* whether the last commit held */
};

static void begin(struct whole *whole)
{
    transaction_begin(whole->transaction);
    hasher_finish(whole->hasher);
    json_array_clear(whole->rejects);
}

/* The time between two stretches of work goes into reading. */
static struct wait_mark start_work(struct whole *whole)
{
    whole->feeder.load->waits.seconds[WAIT_READING] += clock_seconds() - whole->idle_since;
    session_mark_progress(whole->transaction->session);
    return waits_mark(whole->transaction->session->connection);
}

static void end_work(struct whole *whole, struct wait_mark mark)
{
    waits_account(&whole->feeder.load->waits, mark, whole->transaction->session->connection);
    whole->transaction->session->last_heard = 0;
    whole->idle_since = clock_seconds();
}

static bool refuse_rows(const struct whole *whole, struct error *error)
{
    const struct error *refusal = &whole->transaction->refusal;

    error_set(
        error, ERROR_FAILED,
        "%s: the server refused a row, and the one transaction is rolled back: %s (server error %d). With "
        "-b, such rows go to the error file and the others are loaded",
        whole->input->input->name, refusal->message, fault_number(refusal));
    error->number = fault_number(refusal);
    return false;
}

static bool commit(struct whole *whole, struct error *error)
{
    struct transaction *transaction = whole->transaction;
    struct ledger_entry *entry = &transaction->entries[0];
    struct batch gone = {.pieces = &(struct piece){.input = whole->input}, .piece_count = 1};
    uint64_t rejected = transaction->entry_count > 0 ? entry->range.rows_rejected : 0;

    if (transaction->entry_count > 0) {
        entry->range.bytes = hasher_finish(whole->hasher);
        entry->rejects = json_array_size(whole->rejects) > 0 ? json_copy(whole->rejects) : NULL;
    }

    bool ended = transaction_conclude(transaction, &(struct transaction_request){.batch = &gone}, error);
    if (ended && transaction->outcome == TRANSACTION_REFUSED)
        return refuse_rows(whole, error);
    if (ended && transaction->outcome == TRANSACTION_COMMITTED) {
        whole->input->uncommitted_rejects -= rejected;
        return true;
    }
    whole->ledger_must_tell =
        load_has_ledger(whole->feeder.load) && (ended || fault_may_pass(fault_of(error)));
    return ended && error_set(error, ERROR_CONNECTION, "%s: its rows were committed by another connection",
                              whole->input->input->name);
}

static bool save_rejects(struct whole *whole, const struct batch *batch, json_t *rejects, struct error *error)
{
    struct load *load = whole->feeder.load;

    if (!load_keep_batch_rejects(load, batch, batch_start(batch), rejects, error))
        return false;
    whole->input->uncommitted_rejects += json_array_size(rejects);
    if (load_has_ledger(load))
        json_array_extend(whole->rejects, rejects);
    return json_array_size(whole->rejects) <= TRANSACTION_MOST_REJECTS ||
           error_set(error, ERROR_FAILED,
                     "the ledger lists at most %d rejected rows for one transaction; give -b",
                     TRANSACTION_MOST_REJECTS);
}

/* Sends the batch from the cursor on, or a part of that, and moves the cursor. */
static bool send_part(struct whole *whole, const struct batch *batch, struct cursor *cursor,
                      struct error *error)
{
    struct transaction *transaction = whole->transaction;
    static const struct ledger_state nothing_committed;
    struct transaction_request request = {batch, *cursor, UINT64_MAX, .committed = &nothing_committed};

    /* Where an earlier run left gaps, each gap is a transaction. */
    if (transaction->entry_count > 0 && transaction->entries[0].range.end != cursor->at.offset) {
        if (!commit(whole, error))
            return false;
        begin(whole);
    }
    if (!transaction_extend(transaction, &request, error))
        return false;
    if (transaction->entry_count > 0 && load_has_ledger(whole->feeder.load))
        batch_add_to_hash(batch, *cursor, transaction->entries[0].range.end, whole->hasher);
    *cursor = transaction->end;
    /* The entry outlasts this batch, and the first piece of any later one names its input too. */
    transaction->entry_starts[0].piece = 0;

    json_t *rejects = transaction_take_rejects(transaction);
    bool saved = save_rejects(whole, batch, rejects, error);
    json_decref(rejects);
    if (saved && transaction->excess_reject)
        return transaction_refuse_excess(transaction, error);
    return saved && (transaction->outcome != TRANSACTION_REFUSED || refuse_rows(whole, error));
}

static bool send_batch(struct feeder *feeder, struct batch *batch, struct error *error)
{
    struct whole *whole = (struct whole *)feeder;
    struct cursor cursor = batch_start(batch);
    struct wait_mark mark = start_work(whole);
    bool sent = cancel_check(&feeder->load->stop, error);

    while (sent && cursor.piece < batch->piece_count)
        sent = send_part(whole, batch, &cursor, error);
    end_work(whole, mark);
    feeder->load->bytes_done += batch->stored_bytes;
    load_release_batch(feeder->load, batch);
    return sent;
}

static bool commit_last(struct whole *whole, struct error *error)
{
    struct wait_mark mark = start_work(whole);
    bool committed = commit(whole, error);

    end_work(whole, mark);
    return committed;
}

static void forget_rejects(struct load *load, struct load_input *input)
{
    load->rejects -= input->uncommitted_rejects;
    input->uncommitted_rejects = 0;
}

static bool try_input(struct whole *whole, struct error *error)
{
    struct load *load = whole->feeder.load;
    struct load_input *input = whole->input;

    forget_rejects(load, input);
    load->bytes_done = 0;
    input->holders = 1;
    whole->idle_since = clock_seconds();
    begin(whole);

    bool loaded = feeder_read_input(&whole->feeder, input, error) &&
                  send_batch(&whole->feeder, &whole->feeder.batch, error) && commit_last(whole, error);
    load_release_batch(load, &whole->feeder.batch);
    if (!loaded && whole->feeder.pipe && fault_may_pass(fault_of(error))) {
        whole->ledger_must_tell = false;
        error->kind = ERROR_FAILED;
        error_append(error, "; a pipe cannot be read again (with -b, only the open batches would be)");
    }
    if (!loaded && !fault_may_pass(fault_of(error)))
        cancel_request(&load->stop); /* so that an earlier run's error file stays */
    load_release_input(load, input);
    return loaded;
}

bool whole_run(struct load *load)
{
    struct load_input *input = &load->inputs[0];
    struct tries tries = {.session = &load->workers[0]};
    struct error error;
    struct whole whole = {
        .feeder = {load, input->input->kind == INPUT_PIPE ? input : NULL, .deliver = send_batch},
        .input = input,
        .transaction = transaction_new(load, tries.session),
        .hasher = hasher_new(),
        .rejects = json_array(),
    };

    session_adopt(tries.session, &load->control);
    /* After a commit in doubt, the proof finds the input unsettled and the next pass asks the ledger. */
    while (session_try(&tries, &error) && !whole.ledger_must_tell)
        tries.done = try_input(&whole, &error);
    tries.session->last_heard = 0;
    if (tries.done)
        session_adopt(&load->control, tries.session);
    else if (whole.ledger_must_tell && !load_is_stopping(load))
        forget_rejects(load, input);
    else
        load_fail(load, &error);
    session_close(tries.session);
    transaction_free(whole.transaction);
    hasher_free(whole.hasher);
    json_decref(whole.rejects);
    return !load_is_stopping(load);
}
