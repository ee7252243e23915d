/* A thread with one connection, which sees each batch that it takes into the table or the error file. */
#ifndef PARBCP_LOAD_WORKER_H
#define PARBCP_LOAD_WORKER_H

#include "load/pass.h"

extern const struct consumer worker_consumer;

#endif
