#include "load/waits.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"

#define NANOSECONDS 1e9

static const struct {
    const char *name;
    const char *advice;
} kinds[WAIT_KIND_COUNT] = {
    [WAIT_READING] = {"reading", "The inputs do not arrive, or decompress, fast enough."},
    [WAIT_CLIENT] = {"client CPU", "More cores, or --shard on more machines, would help."},
    [WAIT_NETWORK] = {"network", "Load from nearer the server, or over more connections."},
    [WAIT_SERVER] = {"server", "parbcp bench shows whether other settings get more from it."},
    [WAIT_MAX_RATE] = {"--max-rate", "The load was held back on purpose."},
};

/* A thread that waits for a processor is held up by the client too. Not every kernel keeps that time. */
static double seconds_in_run_queue(void)
{
    FILE *file = fopen("/proc/thread-self/schedstat", "re");
    char line[128];
    const char *second = file && fgets(line, sizeof line, file) ? strchr(line, ' ') : NULL;

    if (file)
        fclose(file);
    return second ? strtod(second, NULL) / NANOSECONDS : 0;
}

struct wait_mark waits_mark(const struct connection *connection)
{
    struct timespec used;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (struct wait_mark){
        .wall = clock_seconds(),
        .client = (double)used.tv_sec + (double)used.tv_nsec / NANOSECONDS + seconds_in_run_queue(),
        .network = connection ? connection_network_seconds(connection) : 0,
    };
}

void waits_account(struct waits *waits, struct wait_mark mark, const struct connection *connection)
{
    struct wait_mark now = waits_mark(connection);
    double wall = now.wall - mark.wall;
    double client = fmin(fmax(now.client - mark.client, 0), wall);
    double network = fmin(fmax(now.network - mark.network, 0), wall - client);

    waits->seconds[WAIT_CLIENT] += client;
    waits->seconds[WAIT_NETWORK] += network;
    waits->seconds[WAIT_SERVER] += wall - client - network;
}

void waits_add(struct waits *sum, const struct waits *waits)
{
    for (size_t kind = 0; kind < WAIT_KIND_COUNT; kind++)
        sum->seconds[kind] += waits->seconds[kind];
}

static size_t longest_of(const struct waits *waits)
{
    size_t longest = 0;

    for (size_t kind = 1; kind < WAIT_KIND_COUNT; kind++)
        longest = waits->seconds[kind] > waits->seconds[longest] ? kind : longest;
    return longest;
}

const char *waits_bottleneck(const struct waits *waits)
{
    return kinds[longest_of(waits)].name;
}

void waits_report(const struct waits *waits, json_t *report)
{
    json_t *seconds = json_object();

    for (size_t kind = 0; kind < WAIT_KIND_COUNT; kind++)
        json_object_set_new(seconds, kinds[kind].name, json_real(waits->seconds[kind]));
    json_object_set_new(report, "bottleneck", json_string(waits_bottleneck(waits)));
    json_object_set_new(report, "wait_seconds", seconds);
}

void waits_summarize(const struct waits *waits, uint64_t log_cap, struct task *task)
{
    struct buffer shares = {0};
    double total = 1 / NANOSECONDS;

    for (size_t kind = 0; kind < WAIT_KIND_COUNT; kind++)
        total += waits->seconds[kind];
    for (size_t kind = 0; kind < WAIT_KIND_COUNT; kind++) {
        if (kind != WAIT_MAX_RATE || task->settings->max_rate > 0)
            buffer_printf(&shares, "%s%s %.0f%%", kind ? ", " : "", kinds[kind].name,
                          100 * waits->seconds[kind] / total);
    }
    task_summarize(task, "Bottleneck: %s (the connections' time: %s). %s", waits_bottleneck(waits),
                   buffer_text(&shares), kinds[longest_of(waits)].advice);
    if (log_cap > 0) {
        task_summarize(task, "The instance's log is capped at %.1f MiB/s, for all its sessions together.",
                       (double)log_cap / MIB);
        json_set_count(task->report, "log_cap_bytes_per_second", log_cap);
    }
    buffer_free(&shares);
}
