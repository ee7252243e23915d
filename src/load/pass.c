#include "load/pass.h"

#include "base/memory.h"
#include "load/feeder.h"
#include "load/worker.h"

static void start(struct load *load, struct thread *thread, void *(*run)(void *), void *argument)
{
    struct error error;

    if (!load_is_stopping(load) && !thread_start(thread, run, argument, &error))
        load_fail(load, &error);
}

/* Every pipe is read from the start, since one writer may fill them in step and would block on any. */
static void feed(struct load *load)
{
    struct feeder *feeders = memory_zeroed(load->input_list.count, sizeof *feeders);
    atomic_size_t next_file = 0;
    size_t count = 0;

    for (; count < load->plan.file_feeders; count++)
        feeders[count] = (struct feeder){.load = load, .next_file = &next_file};
    for (size_t i = 0; i < load->input_list.count; i++) {
        if (load->inputs[i].input->kind == INPUT_PIPE && !load->inputs[i].settled)
            feeders[count++] = (struct feeder){.load = load, .pipe = &load->inputs[i]};
    }
    for (size_t i = 0; i < count; i++)
        start(load, &feeders[i].thread, feeder_run, &feeders[i]);
    for (size_t i = 0; i < count; i++)
        thread_join(&feeders[i].thread);
    free(feeders);
}

bool pass_run(struct load *load)
{
    struct worker *workers = memory_zeroed(load->plan.connections, sizeof *workers);
    struct placement *placement = placement_open();

    queue_open(&load->queue, load->plan.bytes_in_flight);
    for (unsigned i = 0; i < load->plan.connections; i++) {
        workers[i] = (struct worker){.load = load, .index = i, .placement = placement};
        start(load, &workers[i].thread, worker_run, &workers[i]);
    }
    feed(load);
    queue_close(&load->queue);
    for (unsigned i = 0; i < load->plan.connections; i++)
        thread_join(&workers[i].thread);
    placement_close(placement);
    free(workers);
    return !load_is_stopping(load);
}
