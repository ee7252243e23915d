/* The server's own certificate authority, kept in its folder, and the TLS settings that use it. */
#ifndef TESTSERVER_WIRE_CERTIFICATE_H
#define TESTSERVER_WIRE_CERTIFICATE_H

#include "engine/session.h"

#define AUTHORITY_FILE "ca.pem"

/* NULL on failure. */
SSL_CTX *certificate_make_context(const struct settings *settings, struct error *error);

#endif
