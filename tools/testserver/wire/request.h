/* A logged-in client's messages, each with its answer. */
#ifndef TESTSERVER_WIRE_REQUEST_H
#define TESTSERVER_WIRE_REQUEST_H

#include "engine/session.h"

/* Returns when the connection is to be closed. */
void request_serve_all(struct session *session);

#endif
