/* Unaligned little-endian integers, the order of TDS and of every machine that parbcp runs on. */
#ifndef PARBCP_BASE_BYTES_H
#define PARBCP_BASE_BYTES_H

#include <stdint.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "parbcp needs a little-endian machine");

/* The first `size` bytes at `from`, at most 8. */
static inline uint64_t bytes_load(const uint8_t *from, size_t size)
{
    uint64_t value = 0;

    memcpy(&value, from, size);
    return value;
}

/* Writes the low `size` bytes of `value` and returns the place after them. */
static inline uint8_t *bytes_store(uint8_t *to, uint64_t value, size_t size)
{
    memcpy(to, &value, size);
    return to + size;
}

#endif
