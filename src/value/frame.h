/* What surrounds a text or binary value on the wire. */
#ifndef PARBCP_VALUE_FRAME_H
#define PARBCP_VALUE_FRAME_H

#include "value/family.h"

#define FRAME_MOST_BYTES 32 /* of one value's prefix and suffix together */

/* Sets the converter's prefix_size, capacity and fixed_bound. */
void frame_prepare(struct converter *converter);

/* Write what comes before and after a value of `size` bytes, and return the place after it. */
uint8_t *frame_write_prefix(const struct converter *converter, size_t size, uint8_t *out);
uint8_t *frame_write_suffix(const struct converter *converter, size_t size, uint8_t *out);

/* Frames `value`, which was written prefix_size bytes after `out`, unless it is at fault or too long. */
struct encoded frame_finish(const struct converter *converter, struct encoded value, uint8_t *out);

#endif
