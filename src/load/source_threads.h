/* The threads that a source borrows to decompress several frames at once. */
#ifndef PARBCP_LOAD_SOURCE_THREADS_H
#define PARBCP_LOAD_SOURCE_THREADS_H

#include "source/source.h"

/* For source_options: as many as the calling thread has CPUs, up to a few. There is nothing to release. */
struct source_threads source_threads_available(void);

#endif
