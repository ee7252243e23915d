/* Other programs, run in the test's own folder. Whatever goes wrong here fails the test. */
#ifndef PARBCP_TESTS_PROCESS_H
#define PARBCP_TESTS_PROCESS_H

#include <stdbool.h>
#include <sys/types.h>

struct process {
    pid_t id;
    char out[32]; /* the files, in that folder, that take its output */
    char err[32];
};

/* `words` ends with NULL. `input` becomes its standard input; -1 gives it none. It dies with the test. */
struct process process_start(const char *const *words, int input);

bool process_has_ended(const struct process *process);

/* Its exit status, or 128 and the number of the signal that ended it. */
int process_wait(const struct process *process);

#endif
