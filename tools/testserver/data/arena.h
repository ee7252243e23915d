/* Allocations that are released together. {0} is an empty arena. */
#ifndef TESTSERVER_DATA_ARENA_H
#define TESTSERVER_DATA_ARENA_H

#include "base/buffer.h"

struct arena {
    void **blocks;
    size_t count;
};

/* Takes over a block from malloc. */
__attribute__((returns_nonnull)) void *arena_adopt(struct arena *arena, void *block);

__attribute__((returns_nonnull)) void *arena_zeroed(struct arena *arena, size_t count, size_t size);
#define ARENA_NEW(arena, type) ((type *)arena_zeroed(arena, 1, sizeof(type)))

/* A copy with a NUL after it. */
__attribute__((returns_nonnull)) char *arena_copy(struct arena *arena, struct slice bytes);

/* The buffer's text. The buffer is left empty. */
__attribute__((returns_nonnull)) char *arena_take(struct arena *arena, struct buffer *buffer);

__attribute__((returns_nonnull, format(printf, 2, 3))) char *arena_printf(struct arena *arena,
                                                                          const char *format, ...);

/* Releases what was allocated since `count` was `mark`. */
void arena_release(struct arena *arena, size_t mark);
void arena_free(struct arena *arena);

#endif
