#ifndef PARBCP_VERIFY_COMMANDS_H
#define PARBCP_VERIFY_COMMANDS_H

#include "load/task.h"

command_function check_command;

#endif
