/* Keeps the process alive when a mapped file shrinks or its disk fails, which the kernel reports by SIGBUS.
 * Faults outside guarded mappings go to whatever handled the signal before. Any thread may call these. */
#ifndef PARBCP_SOURCE_GUARD_H
#define PARBCP_SOURCE_GUARD_H

#include <stdatomic.h>
#include <stddef.h>

/* From now on a fault in this mapping sets `unreadable`, and only then turns the page into zeros. */
struct guard *guard_add(void *start, size_t size, atomic_bool *unreadable);

/* Call it before unmapping. */
void guard_remove(struct guard *guard);

#endif
