/* One run of a command: what it was asked, and where its words go. */
#ifndef PARBCP_LOAD_TASK_H
#define PARBCP_LOAD_TASK_H

#include <parbcp/parbcp.h>
#include <pthread.h>

#include "base/json.h"
#include "load/settings.h"

struct task {
    const struct settings *settings;
    const struct manifest *manifest; /* for the run command */
    const struct cancel *cancel;
    struct azure *azure;
    struct parbcp_observer observer;
    pthread_mutex_t observer_lock;
    struct buffer summary;
    json_t *report;
};

/* Fills `error` when it returns PARBCP_FAILED or PARBCP_USAGE. */
typedef enum parbcp_status command_function(struct task *task, struct error *error);

/* A line for the user, now. Any thread may call these two. */
__attribute__((format(printf, 2, 3))) void task_note(struct task *task, const char *format, ...);
void task_show_progress(struct task *task, const struct parbcp_progress *progress);

/* A line of the summary. */
__attribute__((format(printf, 2, 3))) void task_summarize(struct task *task, const char *format, ...);

static inline enum parbcp_status task_status_of(const struct error *error)
{
    return error->kind == ERROR_USAGE ? PARBCP_USAGE : PARBCP_FAILED;
}

#endif
