/* Reads a pipe, or anything else that has no size. Every read follows a poll: that is what can be cancelled,
 * and on a named pipe whose writer has yet to come, a read would report the end where a poll waits. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "source/supplier.h"

#define PIPE_BUFFER_SIZE MIB /* the most that Linux grants by default */
#define QUIET_SECONDS 0.1
#define LONGEST_FILL_SECONDS 1.0 /* a writer that only trickles counts as quiet too */

struct pipe_reader {
    struct supplier supplier;
    int descriptor;
    const struct cancel *cancel;
};

static bool supply(struct supplier *supplier, struct stretch *stretch, struct error *error)
{
    struct pipe_reader *reader = (struct pipe_reader *)supplier;
    struct room room = stretch_room(stretch);
    double patience = stretch->quiet ? WAIT_FOREVER : QUIET_SECONDS;
    double deadline = clock_seconds() + LONGEST_FILL_SECONDS;

    stretch->quiet = false;
    for (size_t done = 0; done < room.size && !stretch->at_end && !stretch->quiet;) {
        if (cancel_wait(reader->cancel, reader->descriptor, POLLIN, patience) != WAIT_READY) {
            stretch->quiet = true;
            return cancel_check(reader->cancel, error);
        }

        ssize_t count = read(reader->descriptor, room.data + done, room.size - done);

        if (count < 0 && (errno == EAGAIN || errno == EINTR))
            continue;
        if (count < 0)
            return error_from_errno(error, "cannot read");
        done += (size_t)count;
        stretch->bytes.size += (size_t)count;
        stretch->at_end = count == 0;
        stretch->quiet = clock_seconds() > deadline;
        patience = QUIET_SECONDS;
    }
    return true;
}

static void close_reader(struct supplier *supplier)
{
    free(supplier);
}

struct supplier *pipe_reader_open(int descriptor, const struct cancel *cancel)
{
    struct pipe_reader *reader = memory_zeroed(1, sizeof *reader);

    *reader = (struct pipe_reader){{supply, close_reader}, descriptor, cancel};
    fcntl(descriptor, F_SETPIPE_SZ, (int)PIPE_BUFFER_SIZE); /* if refused, reads are merely smaller */
    return &reader->supplier;
}
