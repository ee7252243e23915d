/* From a new connection to a session that takes requests: PRELOGIN, TLS and LOGIN7. */
#ifndef TESTSERVER_WIRE_LOGIN_H
#define TESTSERVER_WIRE_LOGIN_H

#include "engine/session.h"

/* False if the client was refused, or sent elsewhere because it came to the gateway. */
bool login_accept(struct session *session, bool is_gateway);

#endif
