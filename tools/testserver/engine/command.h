/* The statements that act on the session and not on tables. */
#ifndef TESTSERVER_ENGINE_COMMAND_H
#define TESTSERVER_ENGINE_COMMAND_H

#include "engine/session.h"

void command_declare(struct session *session, const struct statement *statement);
void command_set_option(struct session *session, const struct statement *statement);
void command_use(struct session *session, const struct statement *statement);
void command_print(struct session *session, const struct statement *statement);
void command_throw(struct session *session, const struct statement *statement);
void command_raiserror(struct session *session, const struct statement *statement);
void command_wait(struct session *session, const struct statement *statement);
void command_kill(struct session *session, const struct statement *statement);
void command_transaction(struct session *session, const struct statement *statement);
void command_execute(struct session *session, const struct statement *statement);

#endif
