/* Where a source's bytes come from. A reader supplies an input as it is stored; a decoder supplies what it
 * makes of a reader's bytes. Each kind is a struct that begins with a struct supplier. */
#ifndef PARBCP_SOURCE_SUPPLIER_H
#define PARBCP_SOURCE_SUPPLIER_H

#include "source/stretch.h"

struct supplier {
    /* Adds up to about a chunk of the bytes that follow `stretch`, and sets its flags. It may add none, and
     * is then asked again. It is not called after the end or a failure. Messages leave out the input's name.
     * A file's reader goes on from wherever the stretch ends, which is how bytes are skipped. */
    bool (*supply)(struct supplier *supplier, struct stretch *stretch, struct error *error);
    void (*close)(struct supplier *supplier);
};

/* Readers borrow `descriptor`. */
struct supplier *mmap_reader_open(const struct input *input, int descriptor);
struct supplier *pipe_reader_open(int descriptor, const struct cancel *cancel);

struct supplier *blob_reader_open(const struct input *input, const struct source_options *options);

/* Returns NULL where io_uring is missing or forbidden. */
struct supplier *uring_reader_open(const struct input *input, int descriptor);

/* A reader with what it has supplied so far. */
struct stored {
    struct supplier *reader;
    struct stretch stretch;
    uint64_t
        ahead; /* bytes that a decoder has dropped from the stretch and has yet to supply the content of */
};

static inline bool stored_read_more(struct stored *stored, struct error *error)
{
    return stored->reader->supply(stored->reader, &stored->stretch, error);
}

/* Decoders borrow `stored`, which starts at the compressed stream's first byte. */
struct supplier *gzip_decoder_open(struct stored *stored, const struct source_options *options);
struct supplier *zstd_decoder_open(struct stored *stored, const struct source_options *options);

#endif
