#include "api/report_file.h"

#include <libgen.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "load/error_file_claim.h"

/* `--report tx_*.dat` with its own value forgotten must not cost the first of those files. */
static bool holds_other_data(const char *path)
{
    FILE *file = fopen(path, "re");
    int first = file ? fgetc(file) : EOF;

    if (file)
        fclose(file);
    return first != EOF && first != '{';
}

static bool is_error_file(const char *path)
{
    char *reasons = memory_printf("%s" ERROR_FILE_REASONS_ENDING, path);
    bool has_reasons = access(reasons, F_OK) == 0;

    free(reasons);
    return has_reasons;
}

bool report_file_check(const char *path, struct error *error)
{
    struct stat status;
    char *copy = memory_copy_text(path);
    bool exists = stat(path, &status) == 0;
    bool writable = access(exists ? path : dirname(copy), W_OK) == 0;
    const char *ending = strrchr(path, '.');

    free(copy);
    if (!writable || (exists && S_ISDIR(status.st_mode)))
        return error_set(error, ERROR_USAGE, "--report %s: cannot write a file there", path);
    if (exists && S_ISREG(status.st_mode) && strncmp(path, "/dev/", strlen("/dev/")) != 0 &&
        (is_error_file(path) || (!(ending && strcmp(ending, ".json") == 0) && holds_other_data(path))))
        return error_set(error, ERROR_USAGE,
                         "--report %s: this file is not a report, and would be overwritten", path);
    return true;
}

bool report_file_write(const char *path, const char *report, struct error *error)
{
    /* The command may have put an error file there since. */
    if (!report_file_check(path, error))
        return false;

    FILE *file = fopen(path, "we");
    bool written = file && fputs(report, file) >= 0;

    if (file && fclose(file) != 0)
        written = false;
    return written || error_from_errno(error, "cannot write the report %s", path);
}
