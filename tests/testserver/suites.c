/* The test server is tested from Python, so that its clients are none of ours. */
#include <criterion/criterion.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* The distribution's own Python is the one that has python3-tds. */
#define PYTHON "/usr/bin/python3"

static void run_suite(const char *module)
{
    int status;
    pid_t child = fork();

    if (child == 0) {
        setenv("TDS_TESTSERVER", BUILD_FOLDER "/tds-testserver", 1);
        if (chdir(SOURCE_FOLDER "/tests/testserver") == 0)
            execl(PYTHON, PYTHON, "-B", "-W", "ignore", "-m", "unittest", "-q", module, NULL);
        _exit(1);
    }
    cr_assert_eq(waitpid(child, &status, 0), child);
    cr_assert_eq(status, 0, "%s.py failed", module);
}

TestSuite(testserver, .timeout = 300);

Test(testserver, other_clients_load_and_read_tables)
{
    run_suite("test_clients");
}

Test(testserver, runs_tsql_as_sql_server_does)
{
    run_suite("test_sql");
}

Test(testserver, refuses_malformed_messages)
{
    run_suite("test_strictness");
}

Test(testserver, isolates_transactions_and_injects_faults)
{
    run_suite("test_faults");
}
