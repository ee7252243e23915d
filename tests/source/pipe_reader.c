#include <criterion/criterion.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "compressing.h"
#include "load/source_threads.h"
#include "reading.h"
#include "support/files.h"

TestSuite(pipe, .timeout = 120);

static void copy_as_is(struct buffer *out, struct slice content)
{
    buffer_append(out, content.data, content.size);
}

static compressor *const packers[] = {copy_as_is, compressing_gzip, compressing_zstd_stream};

struct writer {
    pthread_t thread;
    const char *path;
    struct slice content;
    size_t single_count; /* of first bytes that are each read before the next is written */
};

static void await_drained(int descriptor)
{
    for (int unread = 1; ioctl(descriptor, FIONREAD, &unread) == 0 && unread > 0;)
        usleep(1000);
}

static void *write_late(void *argument)
{
    struct writer *writer = argument;
    struct slice rest = writer->content;

    usleep(150 * 1000);

    int descriptor = open(writer->path, O_WRONLY);

    for (size_t i = 0; rest.size > 0; i++) {
        ssize_t count = write(descriptor, rest.data, i < writer->single_count ? 1 : rest.size);

        if (count < 0)
            break;
        rest = slice_after(rest, (size_t)count);
        if (i < writer->single_count) {
            await_drained(descriptor);
            usleep(120 * 1000);
        }
    }
    close(descriptor);
    return NULL;
}

static const char *make_fifo(void)
{
    const char *path = files_path("fifo");

    unlink(path);
    cr_assert_eq(mkfifo(path, 0600), 0);
    return path;
}

static void start_writer(struct writer *writer, struct slice content, size_t single_count)
{
    *writer = (struct writer){.path = make_fifo(), .content = content, .single_count = single_count};
    cr_assert_eq(pthread_create(&writer->thread, NULL, write_late, writer), 0);
}

static struct source_options with_threads(void)
{
    struct source_options options = {.threads = source_threads_available()};

    options.threads.count = 2;
    return options;
}

Test(pipe, everything_arrives_from_a_writer_that_comes_late_and_pauses_inside_the_magic_bytes)
{
    struct buffer rows = reading_make_rows(12 * MIB);

    for (size_t i = 0; i < COUNT_OF(packers); i++) {
        struct buffer packed = compressing_in_parts(packers[i], buffer_slice(&rows), 5 * MIB);
        struct writer writer;

        start_writer(&writer, buffer_slice(&packed), 2);
        reading_expect_content(writer.path, with_threads(), buffer_slice(&rows));
        pthread_join(writer.thread, NULL);
        buffer_free(&packed);
    }
    buffer_free(&rows);
}

Test(pipe, a_writer_that_sends_nothing_is_an_empty_input)
{
    struct writer writer;

    start_writer(&writer, slice_of(""), 0);
    reading_expect_content(writer.path, with_threads(), slice_of(""));
    pthread_join(writer.thread, NULL);
}

Test(pipe, a_compressor_that_dies_is_an_error)
{
    for (size_t i = 1; i < COUNT_OF(packers); i++) {
        struct buffer packed = compressing_in_parts(packers[i], slice_of("1|ash\n2|yew\n"), 6);
        struct writer writer;

        start_writer(&writer, (struct slice){packed.data, packed.size - 3}, 0);
        reading_expect_failure(writer.path, with_threads(), "truncated");
        pthread_join(writer.thread, NULL);
        buffer_free(&packed);
    }
}

static void send_packed(int descriptor, compressor *pack, const char *text)
{
    struct buffer packed = compressing_in_parts(pack, slice_of(text), SIZE_MAX);

    cr_assert_eq(write(descriptor, packed.data, packed.size), (ssize_t)packed.size);
    buffer_free(&packed);
}

Test(pipe, what_has_arrived_is_handed_over_when_the_writer_goes_quiet)
{
    for (size_t i = 0; i < COUNT_OF(packers); i++) {
        struct reading reading;
        char word[32];
        int ends[2];

        cr_assert_eq(pipe(ends), 0);
        snprintf(word, sizeof word, "/dev/fd/%d", ends[0]);
        reading_open(&reading, word, with_threads());
        cr_expect_str_eq(reading.inputs.items[0].path, "-");
        cr_expect_not(source_is_plain(reading.source));

        send_packed(ends[1], packers[i], "1|ash\n2|y");
        cr_assert(source_grow(reading.source, &reading.error));
        reading_expect_window(&reading, slice_of("1|ash\n2|y"));
        chunk_release(source_take(reading.source, 6));
        send_packed(ends[1], packers[i], "ew\n");
        cr_assert(source_grow(reading.source, &reading.error));
        reading_expect_window(&reading, slice_of("2|yew\n"));
        cr_expect_not(source_window(reading.source).at_end);

        close(ends[1]);
        cr_assert(source_grow(reading.source, &reading.error));
        cr_expect(source_window(reading.source).at_end);
        reading_close(&reading);
        close(ends[0]);
    }
}

static void *cancel_late(void *cancel)
{
    usleep(300 * 1000);
    cancel_request(cancel);
    return NULL;
}

Test(pipe, waiting_for_a_writer_can_be_cancelled)
{
    struct reading reading;
    struct cancel cancel;
    pthread_t thread;

    cr_assert(cancel_open(&cancel, &reading.error));
    reading_open(&reading, make_fifo(), (struct source_options){.cancel = &cancel});
    cr_assert_eq(pthread_create(&thread, NULL, cancel_late, &cancel), 0);
    cr_expect_not(source_grow(reading.source, &reading.error));
    cr_expect_eq(reading.error.kind, ERROR_CANCELLED);
    cr_expect_not(source_window(reading.source).at_end);
    pthread_join(thread, NULL);
    reading_close(&reading);
    cancel_close(&cancel);
}
