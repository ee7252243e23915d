/* Users' text inside T-SQL. */
#ifndef PARBCP_BASE_SQL_H
#define PARBCP_BASE_SQL_H

#include "base/buffer.h"

/* Appends [name]. */
void sql_append_name(struct buffer *sql, const char *name);

/* Appends N'text'. */
void sql_append_string(struct buffer *sql, const char *text);

#endif
