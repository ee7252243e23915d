/* Threads that look after a running load: they show its progress, say what it is waiting for, and see that it
 * stops soon once it should. */
#ifndef PARBCP_LOAD_WATCH_H
#define PARBCP_LOAD_WATCH_H

#include "load/state.h"

struct watch;

struct watch *watch_start(struct load *load, struct error *error);
void watch_stop(struct watch *watch);

#endif
