/* Compressed test data. Each function appends one whole member or frame, with its checksum. */
#ifndef PARBCP_TESTS_SOURCE_COMPRESSING_H
#define PARBCP_TESTS_SOURCE_COMPRESSING_H

#include "base/buffer.h"

typedef void compressor(struct buffer *out, struct slice content);

void compressing_gzip(struct buffer *out, struct slice content);
void compressing_zstd(struct buffer *out, struct slice content);

/* As a compressor in a pipeline writes it: the frame does not say how long its content is. */
void compressing_zstd_stream(struct buffer *out, struct slice content);

/* Cuts `content` into parts of `part_size` and compresses each. */
struct buffer compressing_in_parts(compressor *compress, struct slice content, size_t part_size);

#endif
