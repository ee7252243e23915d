#include "support/files.h"

#include <criterion/criterion.h>
#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"

static char *folder;
static pid_t owner;
static char **paths;
static size_t path_count;

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status;
    (void)type;
    (void)place;
    return remove(path);
}

static void remove_folder(void)
{
    if (getpid() == owner)
        nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *files_folder(void)
{
    if (folder)
        return folder;

    const char *parent = getenv("TMPDIR");
    char *pattern = memory_printf("%s/parbcp-test-XXXXXX", parent ? parent : "/tmp");

    cr_assert_not_null(mkdtemp(pattern), "%s: %s", pattern, strerror(errno));
    folder = memory_check(realpath(pattern, NULL));
    free(pattern);
    owner = getpid();
    atexit(remove_folder);
    return folder;
}

const char *files_path(const char *name)
{
    char *path = name[0] == '/' ? memory_copy_text(name) : memory_printf("%s/%s", files_folder(), name);

    paths = memory_room_for_next(paths, path_count, sizeof *paths);
    paths[path_count++] = path;
    return path;
}

static void make_folders_above(const char *path)
{
    char *above = memory_copy_text(path);

    for (char *slash = strchr(above + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(above, 0700);
        *slash = '/';
    }
    free(above);
}

const char *files_write(const char *name, struct slice content)
{
    const char *path = files_path(name);

    make_folders_above(path);

    FILE *file = fopen(path, "we");

    cr_assert_not_null(file, "%s: %s", path, strerror(errno));
    cr_assert(content.size == 0 || fwrite(content.data, content.size, 1, file) == 1);
    cr_assert_eq(fclose(file), 0);
    return path;
}

const char *files_write_text(const char *name, const char *text)
{
    return files_write(name, slice_of(text));
}

struct buffer files_read(const char *name)
{
    FILE *file = fopen(files_path(name), "re");
    struct buffer content = {0};

    cr_assert_not_null(file, "%s: %s", name, strerror(errno));
    while (!feof(file) && !ferror(file))
        content.size += fread(buffer_reserve(&content, 64 * KIB), 1, 64 * KIB, file);
    cr_assert_not(ferror(file), "%s: %s", name, strerror(errno));
    fclose(file);
    return content;
}

bool files_exist(const char *name)
{
    return access(files_path(name), F_OK) == 0;
}
