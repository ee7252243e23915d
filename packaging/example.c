/* Loads a file through the installed library:
 *
 *     cc example.c $(pkg-config --cflags --libs parbcp) -o example
 *     ./example TABLE FILE [CA_FILE]
 *
 * The server and the login come from SQLCMDSERVER, SQLCMDDBNAME, SQLCMDUSER and SQLCMDPASSWORD. */
#include <parbcp/parbcp.h>
#include <stdio.h>

int main(int count, char **words)
{
    if (count < 3 || count > 4) {
        fputs("Usage: example TABLE FILE [CA_FILE]\n", stderr);
        return PARBCP_USAGE;
    }

    struct parbcp_job *job = parbcp_job_new();
    if (!job) {
        perror("example");
        return PARBCP_FAILED;
    }
    parbcp_add_operand(job, words[1]);
    parbcp_add_operand(job, words[2]);

    bool is_ready = count == 3 || parbcp_set(job, "ca-file", words[3]);
    enum parbcp_status status = is_ready ? parbcp_run(job, "load") : PARBCP_USAGE;
    if (*parbcp_error(job))
        fprintf(stderr, "example: %s\n", parbcp_error(job));
    fputs(parbcp_summary(job), stdout);
    parbcp_job_free(job);
    return (int)status;
}
