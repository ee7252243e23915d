/* Plain reads, which both readers of files use for what their own way does not suit. */
#ifndef PARBCP_SOURCE_FILE_H
#define PARBCP_SOURCE_FILE_H

#include "source/stretch.h"

/* Fills `room` from `offset`. A file that ends sooner is an error. */
bool file_read(int descriptor, uint64_t offset, struct room room, struct error *error);

/* Adds up to a chunk of the file, which has `size` bytes, to the stretch. */
bool file_read_more(int descriptor, uint64_t size, struct stretch *stretch, struct error *error);

#endif
