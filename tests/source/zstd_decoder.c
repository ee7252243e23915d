#include <criterion/criterion.h>

#include "compressing.h"
#include "load/source_threads.h"
#include "reading.h"
#include "support/files.h"

#define FRAME_COUNT 4
#define FRAME_CONTENT_SIZE (8 * MIB)

static struct buffer rows;
static const char *path;
static unsigned started_count;
static unsigned running_count;
static unsigned most_running;

/* As pzstd writes them. */
static void append_skippable_and_real_frame(struct buffer *out, struct slice content)
{
    buffer_append(out, "\x50\x2a\x4d\x18\4\0\0\0size", 12);
    compressing_zstd(out, content);
}

static void write_frames(void)
{
    rows = reading_make_rows(FRAME_COUNT * FRAME_CONTENT_SIZE);

    struct buffer packed =
        compressing_in_parts(append_skippable_and_real_frame, buffer_slice(&rows), FRAME_CONTENT_SIZE);

    path = files_write("in.zst", buffer_slice(&packed));
    buffer_free(&packed);
}

static void free_rows(void)
{
    buffer_free(&rows);
}

TestSuite(zstd, .init = write_frames, .fini = free_rows);

static struct source_thread *start_counted(void *(*work)(void *), void *argument)
{
    started_count++;
    if (++running_count > most_running)
        most_running = running_count;
    return source_threads_available().start(work, argument);
}

static void join_counted(struct source_thread *thread)
{
    running_count--;
    source_threads_available().join(thread);
}

Test(zstd, frames_keep_every_thread_busy_and_none_is_spent_on_a_skippable_frame)
{
    struct source_options options = {.threads = {3, start_counted, join_counted}};

    reading_expect_content(path, options, buffer_slice(&rows));
    cr_expect_eq(most_running, 3);
    cr_expect_eq(started_count, FRAME_COUNT);
    cr_expect_eq(running_count, 0);
}

static struct source_thread *refuse_to_start(void *(*work)(void *), void *argument)
{
    (void)work;
    (void)argument;
    return NULL;
}

Test(zstd, frames_are_decoded_even_when_no_thread_can_be_started)
{
    struct source_options options = {.threads = {3, refuse_to_start, join_counted}};

    reading_expect_content(path, options, buffer_slice(&rows));
}
