/* parbcp bench: finds the best settings for this table on this server. */
#ifndef PARBCP_TUNE_BENCH_H
#define PARBCP_TUNE_BENCH_H

#include "load/task.h"

command_function bench_command;

#endif
