/* Each piece of work gets a thread of its own. It lasts milliseconds, against microseconds to start the
 * thread, so a pool would save nothing. */
#include "load/source_threads.h"

#include <pthread.h>
#include <sched.h>

#include "base/memory.h"

/* Each one holds up to about 20 MiB, and together they outrun any server. */
#define MOST_THREADS 4

struct source_thread {
    pthread_t handle;
};

static struct source_thread *start(void *(*work)(void *), void *argument)
{
    struct source_thread *thread = memory_zeroed(1, sizeof *thread);

    if (pthread_create(&thread->handle, NULL, work, argument) == 0)
        return thread;
    free(thread);
    return NULL;
}

static void join(struct source_thread *thread)
{
    pthread_join(thread->handle, NULL);
    free(thread);
}

struct source_threads source_threads_available(void)
{
    cpu_set_t cpus;
    unsigned count = MOST_THREADS;

    if (sched_getaffinity(0, sizeof cpus, &cpus) == 0 && CPU_COUNT(&cpus) < MOST_THREADS)
        count = (unsigned)CPU_COUNT(&cpus);
    return (struct source_threads){count, start, join};
}
