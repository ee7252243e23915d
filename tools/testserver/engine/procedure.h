/* System stored procedures, called by EXEC or by RPC. */
#ifndef TESTSERVER_ENGINE_PROCEDURE_H
#define TESTSERVER_ENGINE_PROCEDURE_H

#include "engine/session.h"

#define MOST_PARAMETERS 12

struct procedure_call {
    struct session *session;
    struct value arguments[MOST_PARAMETERS]; /* in the order, and of the types, that the procedure declares */
    const struct expression *surplus;        /* sp_executesql's own parameters */
    int status;
};

/* NULL for an argument that is NULL. */
static inline const char *procedure_text(const struct procedure_call *call, int position)
{
    return (const char *)call->arguments[position].bytes.data;
}

/* The position of an argument's text among `choices`; else an error, and 0. */
size_t procedure_choice(struct procedure_call *call, int position, const char *const *choices, size_t count);

/* Returns the procedure's status. */
int procedure_run(struct session *session, const struct name *name, const struct expression *arguments);

#endif
