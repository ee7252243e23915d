#include "support/process.h"

#include <criterion/criterion.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/files.h"

#define COULD_NOT_START 127

struct process process_start(const char *const *words, int input)
{
    static unsigned started;
    struct process process;

    started++;
    snprintf(process.out, sizeof process.out, ".out-%u", started);
    snprintf(process.err, sizeof process.err, ".err-%u", started);

    const char *folder = files_folder();
    const char *out = files_write_text(process.out, "");
    const char *err = files_write_text(process.err, "");
    process.id = fork();
    cr_assert_geq(process.id, 0);
    if (process.id == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        dup2(input >= 0 ? input : open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
        dup2(open(out, O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
        dup2(open(err, O_WRONLY | O_CLOEXEC), STDERR_FILENO);
        closefrom(STDERR_FILENO + 1);
        if (chdir(folder) == 0)
            execvp(words[0], (char *const *)words);
        _exit(COULD_NOT_START);
    }
    return process;
}

bool process_has_ended(const struct process *process)
{
    siginfo_t info = {0};

    return waitid(P_PID, (id_t)process->id, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

int process_wait(const struct process *process)
{
    int status;

    cr_assert_eq(waitpid(process->id, &status, 0), process->id);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
