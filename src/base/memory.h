/* Allocation that cannot fail: with no memory left the process says so and ends with status 1. Open
 * transactions then roll back, as after kill -9. Sizes that come from an input or a server are checked
 * against their limits before they get here. Release everything with free(). */
#ifndef PARBCP_BASE_MEMORY_H
#define PARBCP_BASE_MEMORY_H

#include <stddef.h>
#include <stdlib.h>

/* Passes on the result of a library's allocator. */
__attribute__((returns_nonnull)) void *memory_check(void *pointer);

__attribute__((returns_nonnull)) void *memory_zeroed(size_t count, size_t size);
__attribute__((returns_nonnull)) void *memory_resize(void *pointer, size_t count, size_t size);

/* Returns an array of `count` items with room for one more. Arrays that only ever grow through this
 * function need no capacity of their own. */
__attribute__((returns_nonnull)) void *memory_room_for_next(void *items, size_t count, size_t size);

__attribute__((returns_nonnull)) char *memory_copy_text(const char *text);
__attribute__((returns_nonnull, format(printf, 1, 2))) char *memory_printf(const char *format, ...);

#endif
