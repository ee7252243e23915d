#ifndef PARBCP_API_DDL_H
#define PARBCP_API_DDL_H

#include "load/task.h"

/* parbcp ddl FILE [TABLE]: the statement is the summary. No server is involved. */
command_function ddl_command;

#endif
