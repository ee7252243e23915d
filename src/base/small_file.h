/* Files that are read whole, such as jobs and tokens. */
#ifndef PARBCP_BASE_SMALL_FILE_H
#define PARBCP_BASE_SMALL_FILE_H

#include "base/buffer.h"
#include "base/error.h"

/* Appends the content to `out`. Messages leave out the path. */
bool small_file_read(const char *path, size_t limit, struct buffer *out, struct error *error);

#endif
