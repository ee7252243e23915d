/* The memory that input bytes live in: a buffer or a mapped part of a file, with a count of its users.
 * Any thread may call any of these; chunk_release is in source.h. */
#ifndef PARBCP_SOURCE_CHUNK_H
#define PARBCP_SOURCE_CHUNK_H

#include "source/source.h"

/* Buffers of this capacity are one huge page each, and are recycled: a fresh one costs more to fault in than
 * to fill. */
#define CHUNK_CAPACITY (2 * MIB - SLICE_PADDING)

struct chunk {
    uint8_t *data;
    size_t capacity;     /* SLICE_PADDING readable bytes follow */
    struct guard *guard; /* only a mapping has one */
    atomic_uint users;
};

struct chunk *chunk_allocate(size_t capacity);

/* Maps `size` bytes from `offset`, which is at a page's start. The file holds SLICE_PADDING more. A page
 * that turns out unreadable becomes zeros and sets `unreadable`. Returns NULL if the file cannot be mapped.
 */
struct chunk *chunk_map(int descriptor, uint64_t offset, size_t size, atomic_bool *unreadable);

/* Adds a user. */
struct chunk *chunk_share(struct chunk *chunk);

#endif
