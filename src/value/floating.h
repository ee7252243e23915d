/* real and float. */
#ifndef PARBCP_VALUE_FLOATING_H
#define PARBCP_VALUE_FLOATING_H

#include "value/convert.h"

void floating_prepare(struct converter *converter);

/* Writes `value`, rounded once if the column is real, under the same rules of range as text. */
struct encoded floating_write(const struct converter *converter, double value, uint8_t *out);

#endif
