/* Before any table is loaded: every table and input exists, and the foreign keys allow an order. */
#include "api/run/run.h"
#include "base/memory.h"
#include "load/session.h"
#include "target/references.h"

/* Consecutive tables of one database are looked up over one connection. */
struct inspection {
    struct run *run;
    struct table_name name; /* that the connection was made for */
    struct server server;
    struct session session;
    struct answer *references; /* for each step */
};

static bool measure_inputs(struct step *step, struct error *error)
{
    struct inputs inputs = {.azure = step->task.azure};
    bool found = true;

    for (size_t i = 0; found && i < step->settings.inputs.count; i++)
        found = inputs_add(&inputs, step->settings.inputs.items[i], error);
    for (size_t i = 0; i < inputs.count; i++) {
        step->bytes += inputs.items[i].size;
        step->has_pipe |= inputs.items[i].kind == INPUT_PIPE;
    }
    inputs_free(&inputs);
    return found;
}

static bool look_up(struct inspection *inspection, size_t index, struct error *error)
{
    struct task *task = inspection->run->task;
    struct step *step = &inspection->run->steps[index];
    const char *before = inspection->name.database;
    struct tries tries = {.session = &inspection->session};
    struct table table = {0};
    struct table_name name;

    if (!table_name_parse(step->settings.table, &name, error))
        return false;
    if (strcmp(before ? before : "", name.database ? name.database : "") != 0)
        session_close(&inspection->session);
    table_name_free(&inspection->name);
    inspection->name = name;
    if (!server_prepare(&inspection->server, task, &name, task->cancel, task->cancel, error))
        return false;
    while (session_try(&tries, error))
        tries.done =
            table_describe(inspection->session.connection, &name, &table, error) &&
            references_read(inspection->session.connection, &table, &inspection->references[index], error);
    step->database = table.database ? memory_copy_text(table.database) : NULL;
    step->object_id = table.object_id;
    table_free(&table);
    return tries.done;
}

static bool depends_on(const struct step *child, const struct answer *references, const struct step *parent)
{
    if (strcmp(child->database, parent->database) != 0)
        return false;
    if (child->object_id == parent->object_id)
        return parent < child;
    return !child->settings.no_check_constraints && references_include(references, parent->object_id);
}

static void find_parents(struct run *run, struct step *step, const struct answer *references)
{
    for (size_t i = 0; i < run->step_count; i++) {
        if (!depends_on(step, references, &run->steps[i]))
            continue;
        step->parents = memory_room_for_next(step->parents, step->parent_count, sizeof *step->parents);
        step->parents[step->parent_count++] = i;
    }
}

/* A parent that has no place in the order yet, or SIZE_MAX. */
static size_t unplaced_parent(const struct step *step, const bool *placed)
{
    for (size_t i = 0; i < step->parent_count; i++) {
        if (!placed[step->parents[i]])
            return step->parents[i];
    }
    return SIZE_MAX;
}

/* Every unplaced step has an unplaced parent, so following those for long enough ends in a cycle. */
static bool refuse_cycle(const struct run *run, const bool *placed, size_t first, struct error *error)
{
    for (size_t i = 0; i < run->step_count; i++)
        first = unplaced_parent(&run->steps[first], placed);
    error_set(error, ERROR_USAGE, "the foreign keys form a cycle, so no table of it can go first: %s",
              run->steps[first].settings.table);

    size_t at = first;
    do {
        at = unplaced_parent(&run->steps[at], placed);
        error_append(error, " -> %s", run->steps[at].settings.table);
    } while (at != first);
    return error_append(error, ". Give one of them \"no-check-constraints\": true");
}

static bool check_order(const struct run *run, struct error *error)
{
    bool *placed = memory_zeroed(run->step_count, sizeof *placed);
    bool sound = true;

    for (bool progressed = true; progressed;) {
        progressed = false;
        for (size_t i = 0; i < run->step_count; i++) {
            if (!placed[i] && unplaced_parent(&run->steps[i], placed) == SIZE_MAX)
                placed[i] = progressed = true;
        }
    }
    for (size_t i = 0; sound && i < run->step_count; i++)
        sound = placed[i] || refuse_cycle(run, placed, i, error);
    free(placed);
    return sound;
}

static bool check_parents(const struct run *run, const struct step *step, struct error *error)
{
    for (size_t i = 0; i < step->parent_count; i++) {
        const struct step *parent = &run->steps[step->parents[i]];

        if (parent->object_id == step->object_id && step->settings.truncate)
            return error_set(error, ERROR_USAGE,
                             "%s is listed twice, and \"truncate\" would wipe out what was loaded first; "
                             "list it once, with all its inputs",
                             step->settings.table);
        if (parent->settings.shard_count > 1 && parent->object_id != step->object_id)
            return error_set(
                error, ERROR_USAGE,
                "%s refers to %s, which other shards may still be loading. Load the parents in an "
                "earlier job, or give \"no-check-constraints\": true",
                step->settings.table, parent->settings.table);
    }
    return true;
}

bool run_inspect(struct run *run, struct error *error)
{
    struct inspection inspection = {
        .run = run,
        .session = {.server = &inspection.server},
        .references = memory_zeroed(run->step_count, sizeof *inspection.references),
    };
    bool sound = true;

    for (size_t i = 0; sound && i < run->step_count; i++)
        sound = measure_inputs(&run->steps[i], error) ||
                error_prefix(error, "%s: ", run->steps[i].settings.table);
    for (size_t i = 0; sound && i < run->step_count; i++)
        sound = look_up(&inspection, i, error);
    session_close(&inspection.session);
    for (size_t i = 0; sound && i < run->step_count; i++) {
        find_parents(run, &run->steps[i], &inspection.references[i]);
        sound = check_parents(run, &run->steps[i], error);
    }
    for (size_t i = 0; i < run->step_count; i++)
        answer_free(&inspection.references[i]);
    free(inspection.references);
    table_name_free(&inspection.name);
    return sound && check_order(run, error);
}
