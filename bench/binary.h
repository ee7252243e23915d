/* The same rows in Db2's binary formats: IXF, and a z/OS unload of fixed EBCDIC records with its card. */
#ifndef PARBCP_BENCH_BINARY_H
#define PARBCP_BENCH_BINARY_H

#include "shapes.h"

/* What stands before and after the rows of an IXF file. */
void binary_begin_ixf(const struct shape *shape, struct buffer *out);
void binary_end_ixf(struct buffer *out);

void binary_append_card(const struct shape *shape, struct buffer *out);

/* Replaces the delimited row from `start` on, which has no quotes and only ASCII. */
void binary_recode_row(const struct shape *shape, struct buffer *rows, size_t start);

#endif
