/* Reading and writing the integers and names that TDS messages are made of. */
#ifndef TESTSERVER_WIRE_CURSOR_H
#define TESTSERVER_WIRE_CURSOR_H

#include "base/buffer.h"
#include "base/bytes.h"
#include "data/arena.h"

/* Reading past the end yields nothing and sets `overran`, so that one check can follow many reads. */
struct cursor {
    struct slice rest;
    bool overran;
};

static inline struct slice cursor_take(struct cursor *cursor, size_t size)
{
    struct slice taken = {cursor->rest.data, size};

    if (size > cursor->rest.size) {
        cursor->overran = true;
        cursor->rest.size = taken.size = 0;
        return taken;
    }
    cursor->rest.data += size;
    cursor->rest.size -= size;
    return taken;
}

static inline uint64_t cursor_integer(struct cursor *cursor, size_t size)
{
    struct slice bytes = cursor_take(cursor, size);

    return bytes.size == size ? bytes_load(bytes.data, size) : 0;
}

/* `count` code units of UTF-16, as UTF-8. */
char *cursor_text(struct cursor *cursor, size_t count, struct arena *arena);

void put_integer(struct buffer *out, uint64_t value, size_t size);

/* UTF-16 text after its length in code units, which takes `count_size` bytes. */
void put_counted_text(struct buffer *out, const char *text, size_t count_size);

/* Leaves room for a length in bytes, which put_length_end fills in when given the result. */
size_t put_length_start(struct buffer *out, size_t size);
void put_length_end(struct buffer *out, size_t start, size_t size);

#endif
