#include "load/bcp_errors.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "load/error_file_claim.h"
#include "load/reject.h"

static char *free_name(const char *path)
{
    for (unsigned number = 1;; number++) {
        char *name = memory_printf("%s.old%u", path, number);
        struct stat status;

        if (lstat(name, &status) != 0)
            return name;
        free(name);
    }
}

/* A file that another process is writing stays; this load's rejects then get a numbered name. */
static bool move_aside(const char *path, char **moved)
{
    char *reasons = memory_printf("%s" ERROR_FILE_REASONS_ENDING, path);
    int held = open(reasons, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    bool sound = true;

    if (held < 0 || flock(held, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) {
        *moved = free_name(path);

        char *moved_reasons = memory_printf("%s" ERROR_FILE_REASONS_ENDING, *moved);
        sound = rename(path, *moved) == 0 && (held < 0 || rename(reasons, moved_reasons) == 0);
        free(moved_reasons);
    }
    if (held >= 0)
        close(held);
    free(reasons);
    return sound;
}

bool bcp_errors_start(const char *path, char **moved, struct error *error)
{
    struct stat status;

    *moved = NULL;
    if (lstat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0 &&
        !move_aside(path, moved))
        return error_from_errno(error, "-e %s: cannot move the earlier file aside", path);

    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file >= 0)
        close(file);
    return file >= 0 || errno == EEXIST || error_from_errno(error, "cannot create the error file %s", path);
}

json_t *bcp_errors_spell(const struct format *format, const json_t *rejects, struct slice records,
                         struct buffer *out)
{
    json_t *spelled = json_deep_copy(rejects);

    for (size_t i = 0; i < json_array_size(spelled); i++) {
        json_t *reject = json_array_get(spelled, i);
        struct slice record = {records.data, reject_size(reject)};
        size_t start = out->size;

        buffer_printf(out, "#@ Row %lld, Column %lld: %s @#\n",
                      json_integer_value(json_object_get(reject, "line")),
                      json_integer_value(json_object_get(reject, "field")), json_text_at(reject, "reason"));
        format_show(format, record, out);
        buffer_append_byte(out, '\n');
        json_set_count(reject, "size", out->size - start);
        records = slice_after(records, record.size);
    }
    return spelled;
}
