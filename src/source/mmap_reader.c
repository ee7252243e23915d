/* Reads a file by mapping it a chunk at a time. Each mapping starts at the page where the stretch does, so
 * nothing is copied, and only what is in use counts as the process's memory. */
#include <fcntl.h>
#include <unistd.h>

#include "base/memory.h"
#include "source/file.h"
#include "source/supplier.h"

/* Mappings end at multiples of this, so that a huge page of the file's cache takes one table entry. */
#define STEP (2 * MIB)

/* Less than this is cheaper to copy than to map. */
#define WORTH_MAPPING (256 * KIB)

struct mmap_reader {
    struct supplier supplier;
    const struct input *input;
    int descriptor;
    size_t page_size;
};

static bool supply(struct supplier *supplier, struct stretch *stretch, struct error *error)
{
    struct mmap_reader *reader = (struct mmap_reader *)supplier;
    uint64_t size = reader->input->size;

    if (size - stretch_end(stretch) < WORTH_MAPPING + SLICE_PADDING)
        return file_read_more(reader->descriptor, size, stretch, error);

    size_t lead = stretch->offset % reader->page_size;
    uint64_t end = (stretch_end(stretch) + stretch->bytes.size / 2) / STEP * STEP + STEP;

    /* Padding must not reach into a page beyond the file, so its last bytes may be left for a plain read. */
    if (end + SLICE_PADDING > size) {
        bool padding_fits = (size - 1) % reader->page_size + SLICE_PADDING < reader->page_size;

        end = padding_fits ? size : size - SLICE_PADDING;
    }

    size_t count = end - stretch->offset;
    struct chunk *chunk =
        chunk_map(reader->descriptor, stretch->offset - lead, lead + count, reader->input->unreadable);

    if (!chunk) /* some network and user-space file systems cannot map */
        return file_read_more(reader->descriptor, size, stretch, error);
    stretch_move(stretch, chunk, (struct slice){chunk->data + lead, count});
    stretch->at_end = end == size;
    return true;
}

static void close_reader(struct supplier *supplier)
{
    free(supplier);
}

struct supplier *mmap_reader_open(const struct input *input, int descriptor)
{
    struct mmap_reader *reader = memory_zeroed(1, sizeof *reader);

    *reader = (struct mmap_reader){{supply, close_reader}, input, descriptor, (size_t)sysconf(_SC_PAGESIZE)};
    posix_fadvise(descriptor, 0, 0, POSIX_FADV_SEQUENTIAL);
    return &reader->supplier;
}
