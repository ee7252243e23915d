/* parbcp run: the tables of a manifest, each through the load command, several at once. */
#ifndef PARBCP_API_RUN_RUN_H
#define PARBCP_API_RUN_RUN_H

#include "api/run/manifest.h"
#include "load/task.h"
#include "load/thread.h"

/* Gives each table of task->manifest to `load`. */
enum parbcp_status run_tables(struct task *task, command_function *load, struct error *error);

/* The rest is what the files of this folder share. */

enum step_state {
    STEP_WAITING,
    STEP_RUNNING,
    STEP_ENDED,
};

/* One table of the job. */
struct step {
    struct run *run;
    struct settings settings; /* the manifest's, with its part of the budget */
    char *error_folder;

    /* From the inspection. */
    uint64_t bytes;
    bool has_pipe;
    char *database;
    int64_t object_id;
    size_t *parents; /* steps that must succeed first */
    size_t parent_count;

    struct thread thread;
    struct task task;

    /* Under the run's lock. */
    enum step_state state;
    struct parbcp_progress progress;
    char *waiting;
    enum parbcp_status status;
    char *failure; /* why it failed, or why it never started */
    double seconds;
};

struct run {
    struct task *task;
    command_function *load;
    struct step *steps;
    size_t step_count;
    unsigned connections;
    double started;

    pthread_mutex_t lock;
    pthread_cond_t step_ended;
    unsigned connections_in_use;
};

/* inspect.c: finds every step's inputs, table and parents, so that a wrong job loads nothing. */
bool run_inspect(struct run *run, struct error *error);

/* schedule.c: returns when no step is running and none can start. */
void run_schedule(struct run *run);

/* outcome.c: the summary, the report and the exit status. */
enum parbcp_status run_conclude(struct run *run, struct error *error);

static inline bool step_has_succeeded(const struct step *step)
{
    return step->state == STEP_ENDED && (step->status == PARBCP_DONE || step->status == PARBCP_REJECTS);
}

#endif
