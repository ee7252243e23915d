/* Runs batches: control flow, variables, and what follows from an error. */
#ifndef TESTSERVER_ENGINE_EXECUTE_H
#define TESTSERVER_ENGINE_EXECUTE_H

#include "engine/session.h"

/* A client's batch, in the request's frame. */
void execute_batch(struct session *session, const char *text);

/* A dynamic batch with its parameters, or with `inserted` a trigger's body. */
void execute_nested(struct session *session, const char *text, const struct definition *parameters,
                    const struct value *values, const struct table *inserted);

void execute_statement(struct session *session, const struct statement *statement);

/* Ends a piece of work with its DONE token, or deals with its error. A negative count is not sent. */
void execute_conclude(struct session *session, enum tds_token token, enum done_command command,
                      int64_t count);

void execute_assign(struct session *session, const char *name, struct type type, struct value value);
void execute_free_frame(struct frame *frame);

/* Makes the session as it was after login. */
void execute_reset(struct session *session);

#endif
