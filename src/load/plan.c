#include "load/plan.h"

#include <inttypes.h>

#include "base/units.h"

#define DEFAULT_CONNECTIONS 8

/* Large enough that a commit costs little, small enough that all batches together stay near 200 MiB. */
#define USUAL_BATCH_BYTES (12 * MIB)

/* Below this, another connection costs more than it saves. */
#define SMALLEST_BATCH_BYTES (256 * KIB)

/* What a feeder's read-ahead, or a worker's buffers and TLS, take besides batches. */
#define THREAD_OVERHEAD (3 * MIB)

static uint64_t smaller(uint64_t left, uint64_t right)
{
    return left < right ? left : right;
}

static uint64_t larger(uint64_t left, uint64_t right)
{
    return left > right ? left : right;
}

static bool has_default_for_null(const struct table *table)
{
    for (size_t i = 0; i < table->columns.count; i++) {
        if (table->columns.items[i].nullable && table->columns.items[i].has_default)
            return true;
    }
    return false;
}

/* The hints without which other values would be stored. A view does not show what its table has. */
static unsigned hints_that_matter(const struct table *table)
{
    return (table->is_view || has_default_for_null(table) ? BULK_KEEP_NULLS : 0) |
           (table->is_view || table->has_constraints ? BULK_CHECK_CONSTRAINTS : 0) |
           (table->is_view || table->has_triggers ? BULK_FIRE_TRIGGERS : 0);
}

static void append_hints(struct buffer *out, unsigned hints)
{
    static const struct {
        enum bulk_hint hint;
        const char *name;
    } names[] = {
        {BULK_TABLOCK, "TABLOCK"},
        {BULK_KEEP_NULLS, "KEEP_NULLS"},
        {BULK_CHECK_CONSTRAINTS, "CHECK_CONSTRAINTS"},
        {BULK_FIRE_TRIGGERS, "FIRE_TRIGGERS"},
    };

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (hints & names[i].hint)
            buffer_printf(out, "%s%s", out->size ? ", " : "", names[i].name);
    }
}

/* Only on a heap without indexes do holders of the table lock load side by side. */
static unsigned wanted_hints(const struct settings *settings, const struct table *table)
{
    bool tablock = settings->tablock == SWITCH_AUTOMATIC ? !table->has_indexes && !table->is_view
                                                         : settings->tablock == SWITCH_ON;

    return BULK_KEEP_NULLS | (tablock ? BULK_TABLOCK : 0) |
           (settings->no_check_constraints ? 0 : BULK_CHECK_CONSTRAINTS) |
           (settings->fire_triggers ? BULK_FIRE_TRIGGERS : 0);
}

static unsigned hint_count(unsigned hints)
{
    return (unsigned)__builtin_popcount(hints);
}

static bool choose_hints(struct plan *plan, const struct settings *settings, const struct table *table,
                         struct error *error)
{
    unsigned limit = transport_hint_limit(settings->connection.transport);
    unsigned wanted = wanted_hints(settings, table);
    unsigned needed = wanted & hints_that_matter(table);

    if (hint_count(needed) > limit) {
        struct buffer names = {0};

        append_hints(&names, needed);
        error_set(error, ERROR_USAGE,
                  "%s needs the hints %s, and FreeTDS sends only one; use --transport direct", table->label,
                  buffer_text(&names));
        buffer_free(&names);
        return false;
    }
    if (hint_count(wanted) <= limit)
        plan->hints = wanted;
    else
        plan->hints = needed | (hint_count(needed) < limit ? wanted & BULK_TABLOCK : 0);
    return true;
}

static bool refuse_permission(const struct table *table, const char *permission, const char *purpose,
                              struct error *error)
{
    return error_set(
        error, ERROR_USAGE,
        "login %s lacks the %s permission on %s, which %s. A DBA can run: GRANT %s ON %s TO [the "
        "user]",
        table->login, permission, table->label, purpose, permission, table->quoted);
}

static bool check_permissions(const struct settings *settings, const struct table *table, struct error *error)
{
    if (!table->may_select || !table->may_insert)
        return refuse_permission(table,
                                 table->may_select   ? "INSERT"
                                 : table->may_insert ? "SELECT"
                                                     : "SELECT, INSERT",
                                 "every bulk load needs", error);
    if (!table->may_alter && table->has_constraints && settings->no_check_constraints)
        return refuse_permission(table, "ALTER", "--no-check-constraints needs", error);
    if (!table->may_alter && table->has_triggers && !settings->fire_triggers)
        return refuse_permission(table, "ALTER", "a load needs to pass by its triggers (or --fire-triggers)",
                                 error);
    return true;
}

static void choose_sizes(struct plan *plan, const struct settings *settings, const struct inputs *inputs)
{
    uint64_t total = 0;
    unsigned pipes = 0;

    for (size_t i = 0; i < inputs->count; i++) {
        total += inputs->items[i].size;
        pipes += inputs->items[i].kind == INPUT_PIPE;
    }

    unsigned connections = settings->connections ? settings->connections : DEFAULT_CONNECTIONS;
    uint64_t wanted = pipes ? USUAL_BATCH_BYTES : larger(SMALLEST_BATCH_BYTES, total / connections + 1);
    uint64_t share;
    for (;; connections--) {
        plan->file_feeders = (unsigned)smaller(inputs->count - pipes, larger(1, connections / 2));
        share = settings->memory / (connections + plan->file_feeders + pipes + 1);
        if (connections == 1 || share >= THREAD_OVERHEAD + MIB)
            break;
    }
    share = larger(share, THREAD_OVERHEAD + SMALLEST_BATCH_BYTES) - THREAD_OVERHEAD;
    plan->connections = connections;
    plan->batch_rows = settings->batch_rows ? settings->batch_rows : UINT64_MAX;
    plan->batch_bytes = settings->batch_rows ? share : smaller(share, smaller(wanted, USUAL_BATCH_BYTES));
    plan->bytes_in_flight =
        settings->memory - smaller(settings->memory, plan->batch_bytes * (plan->file_feeders + pipes));
}

bool plan_make(struct plan *plan, const struct settings *settings, const struct table *table,
               const struct inputs *inputs, struct error *error)
{
    choose_sizes(plan, settings, inputs);
    return check_permissions(settings, table, error) && choose_hints(plan, settings, table, error);
}

void plan_for_reading(struct plan *plan, const struct settings *settings, const struct inputs *inputs)
{
    choose_sizes(plan, settings, inputs);
}

bool plan_check_columns(const struct settings *settings, const struct table *table,
                        const struct bulk_request *request, struct error *error)
{
    for (size_t i = 0; i < request->sent_count; i++) {
        if (table->columns.items[request->sent[i]].identity && !table->may_alter)
            return refuse_permission(table, "ALTER", "keeping the file's identity values needs", error);
    }
    return transport_check_bulk(settings->connection.transport, request, error);
}

static void announce_exceptions(const struct plan *plan, struct task *task, const struct table *table)
{
    const struct settings *settings = task->settings;

    if (plan->hints != wanted_hints(settings, table))
        task_note(task, "Plan: FreeTDS sends one hint, so it is the one that matters most for this table");
    if (settings->tablock == SWITCH_AUTOMATIC && table->has_indexes)
        task_note(task, "Plan: no TABLOCK, which on a table with an index lets in one connection at a time");
    if (table->has_triggers && !settings->fire_triggers)
        task_note(task, "Plan: the table's triggers will not fire (--fire-triggers fires them)");
    if (settings->no_ledger)
        task_note(task, "Plan: no ledger, so a load that stops cannot be resumed");
}

void plan_announce(const struct plan *plan, struct task *task, const struct table *table)
{
    struct buffer hints = {0};
    struct buffer batch = {0};

    append_hints(&hints, plan->hints);
    if (plan->batch_rows != UINT64_MAX)
        buffer_printf(&batch, "%s or ", spell_things(plan->batch_rows, "row").text);
    task_note(task, "Plan: %s, up to %s, batches of up to %s%s, hints: %s", table->label,
              spell_things(plan->connections, "connection").text, buffer_text(&batch),
              spell_bytes(plan->batch_bytes).text, hints.size ? buffer_text(&hints) : "none");
    announce_exceptions(plan, task, table);
    json_object_set_new(task->report, "plan",
                        json_pack("{s:i, s:I, s:s}", "connections", (int)plan->connections, "batch_bytes",
                                  (json_int_t)plan->batch_bytes, "hints", buffer_text(&hints)));
    buffer_free(&hints);
    buffer_free(&batch);
}
