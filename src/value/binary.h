/* The binary and CLR types, from hex digits or raw bytes, and uniqueidentifier. */
#ifndef PARBCP_VALUE_BINARY_H
#define PARBCP_VALUE_BINARY_H

#include "value/convert.h"

void binary_prepare(struct converter *converter, bool raw);
void binary_prepare_guid(struct converter *converter);

/* Writes bytes as they are, whatever the converter expects of text. */
struct encoded binary_write(const struct converter *converter, struct slice bytes, uint8_t *out);

#endif
