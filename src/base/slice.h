/* A run of bytes that someone else owns. */
#ifndef PARBCP_BASE_SLICE_H
#define PARBCP_BASE_SLICE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define GIB ((size_t)1 << 30)

/* Input bytes are followed by this many readable bytes of any value, so that scanners and converters
 * can load whole words and vectors. Row buffers leave as much writable room. */
#define SLICE_PADDING 64

struct slice {
    const uint8_t *data;
    size_t size;
};

static inline struct slice slice_of(const char *text)
{
    return (struct slice){(const uint8_t *)text, strlen(text)};
}

static inline struct slice slice_after(struct slice slice, size_t count)
{
    return (struct slice){slice.data + count, slice.size - count};
}

static inline bool slice_equals(struct slice left, struct slice right)
{
    return left.size == right.size && (left.size == 0 || memcmp(left.data, right.data, left.size) == 0);
}

static inline bool slice_starts_with(struct slice slice, struct slice start)
{
    return slice.size >= start.size && slice_equals((struct slice){slice.data, start.size}, start);
}

#endif
