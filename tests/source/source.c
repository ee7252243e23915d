#include <criterion/criterion.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "reading.h"
#include "source/supplier.h"
#include "support/files.h"

TestSuite(source, .timeout = 120);

static const struct source_options readers[] = {{.reader = SOURCE_READER_MMAP},
                                                {.reader = SOURCE_READER_URING}};

static const char *write_rows(size_t size)
{
    struct buffer rows = reading_make_rows(size);
    const char *path = files_write("rows.dat", buffer_slice(&rows));

    buffer_free(&rows);
    return path;
}

Test(source, both_readers_give_every_byte_wherever_the_file_ends)
{
    const size_t sizes[] = {
        0,           1,       4096,        MIB - 64,     MIB - 63,           MIB,          BLOCK_CAPACITY + 1,
        2 * MIB - 1, 2 * MIB, 2 * MIB + 1, 2 * MIB + 64, 2 * BLOCK_CAPACITY, 4 * MIB + 63, 21 * MIB + 5};
    struct buffer rows = reading_make_rows(22 * MIB);

    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        struct slice content = {rows.data, sizes[i]};
        const char *path = files_write("rows.dat", content);

        for (size_t reader = 0; reader < COUNT_OF(readers); reader++)
            reading_expect_content(path, readers[reader], content);
    }
    buffer_free(&rows);
}

Test(source, a_window_that_is_never_taken_from_grows_by_half_each_time)
{
    struct buffer rows = reading_make_rows(20 * MIB);
    const char *path = files_write("rows.dat", buffer_slice(&rows));

    for (size_t reader = 0; reader < COUNT_OF(readers); reader++) {
        struct reading reading;

        reading_open(&reading, path, readers[reader]);
        reading_expect_window(&reading, slice_of(""));
        for (struct window window = {0}; !window.at_end;) {
            size_t before = window.bytes.size;

            cr_assert(source_grow(reading.source, &reading.error));
            window = source_window(reading.source);
            cr_expect(window.at_end || window.bytes.size >= before + before / 2);
        }
        reading_expect_window(&reading, buffer_slice(&rows));
        reading_close(&reading);
    }
    buffer_free(&rows);
}

Test(source, a_piece_outlives_its_source)
{
    struct buffer rows = reading_make_rows(5 * MIB);
    const char *path = files_write("rows.dat", buffer_slice(&rows));

    for (size_t reader = 0; reader < COUNT_OF(readers); reader++) {
        struct reading reading;

        reading_open(&reading, path, readers[reader]);
        cr_assert(source_grow(reading.source, &reading.error));

        struct slice piece = source_window(reading.source).bytes;
        struct chunk *chunk = source_take(reading.source, piece.size);

        source_close(reading.source);
        cr_expect(piece.size >= MIB && slice_starts_with(buffer_slice(&rows), piece));
        chunk_release(chunk);
        inputs_free(&reading.inputs);
    }
    buffer_free(&rows);
}

Test(source, skipping_lands_on_the_byte_asked_for_or_at_the_end)
{
    const uint64_t skips[] = {0, 7, 3 * MIB + 1, 9 * MIB - 1, 9 * MIB, UINT64_MAX};
    struct buffer rows = reading_make_rows(9 * MIB);
    const char *path = files_write("rows.dat", buffer_slice(&rows));

    for (size_t reader = 0; reader < COUNT_OF(readers); reader++) {
        for (size_t i = 0; i < COUNT_OF(skips); i++) {
            size_t landing = skips[i] < rows.size ? skips[i] : rows.size;
            struct buffer rest = {0};
            struct reading reading;

            reading_open(&reading, path, readers[reader]);
            cr_expect(source_is_plain(reading.source));
            cr_assert(source_skip(reading.source, skips[i], &reading.error));
            cr_expect_eq(source_window(reading.source).offset, landing);
            cr_assert(reading_take_rest(&reading, &rest));
            cr_expect(slice_equals(buffer_slice(&rest), slice_after(buffer_slice(&rows), landing)));
            buffer_free(&rest);
            reading_close(&reading);
        }
    }
    buffer_free(&rows);
}

static size_t resident_size(void)
{
    struct buffer status = files_read("/proc/self/status");
    const char *line = strstr(buffer_text(&status), "VmRSS:");
    size_t size = strtoul(line + strlen("VmRSS:"), NULL, 10) * KIB;

    buffer_free(&status);
    return size;
}

Test(source, memory_does_not_grow_with_the_file)
{
    const char *path = files_write_text("sparse.dat", "");

    cr_assert_eq(truncate(path, 200 * MIB), 0);
    for (size_t reader = 0; reader < COUNT_OF(readers); reader++) {
        size_t before = resident_size();
        struct reading reading;

        reading_open(&reading, path, readers[reader]);
        while (source_window(reading.source).offset < 190 * MIB) {
            cr_assert(source_grow(reading.source, &reading.error));
            chunk_release(source_take(reading.source, source_window(reading.source).bytes.size - 10));
        }
        cr_expect_lt(resident_size(), before + 64 * MIB);
        reading_close(&reading);
    }
}

Test(source, a_file_that_shrinks_while_it_is_read_is_an_error_and_not_a_crash)
{
    for (size_t reader = 0; reader < COUNT_OF(readers); reader++) {
        const char *path = write_rows(12 * MIB);
        struct buffer content = {0};
        struct reading reading;

        reading_open(&reading, path, readers[reader]);
        cr_assert(source_grow(reading.source, &reading.error));
        cr_assert_eq(truncate(path, 5000), 0);
        cr_expect_not(reading_take_rest(&reading, &content));
        cr_expect(strstr(reading.error.message, "rows.dat: the file changed"), "%s", reading.error.message);
        cr_expect(strstr(reading.error.message, "shrank from 12582912 to 5000 bytes"));
        cr_expect_not(source_window(reading.source).at_end);
        buffer_free(&content);
        reading_close(&reading);
    }
}

Test(source, zeros_for_an_unreadable_page_are_reported_though_the_file_looks_unchanged)
{
    const char *path = write_rows(4 * MIB);
    struct reading reading;
    struct stat before;

    cr_assert_eq(stat(path, &before), 0);
    reading_open(&reading, path, readers[0]);
    cr_assert(source_grow(reading.source, &reading.error));
    cr_assert_eq(truncate(path, 0), 0);
    cr_expect_eq(source_window(reading.source).bytes.data[MIB], 0);
    cr_assert_eq(truncate(path, before.st_size), 0);
    cr_assert_eq(utimensat(AT_FDCWD, path, (struct timespec[]){before.st_atim, before.st_mtim}, 0), 0);
    cr_expect_not(input_check_unchanged(&reading.inputs.items[0], &reading.error));
    cr_expect(strstr(reading.error.message, "could not be read"), "%s", reading.error.message);
    reading_close(&reading);
}

/* As a container's default profile does; it binds only this test's process. */
static void forbid(unsigned system_call)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, system_call, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };

    cr_assert_eq(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
    cr_assert_eq(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){COUNT_OF(rules), rules}), 0);
}

Test(source, where_io_uring_is_forbidden_the_file_is_mapped)
{
    struct buffer rows = reading_make_rows(5 * MIB);

    forbid(SYS_io_uring_setup);
    reading_expect_content(files_write("rows.dat", buffer_slice(&rows)), readers[1], buffer_slice(&rows));
    buffer_free(&rows);
}
