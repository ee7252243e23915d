/* Bulk loads ([MS-TDS] 2.2.6.1). Rows are checked as they arrive and spooled to a file, so that many
 * connections receive at once; only then are they stored, under the write lock. */
#ifndef TESTSERVER_WIRE_BULK_H
#define TESTSERVER_WIRE_BULK_H

#include "engine/session.h"

/* The INSERT BULK statement. */
void bulk_announce(struct session *session, const struct statement *statement);

/* The message that follows it. `window` holds its first packet. */
void bulk_receive(struct session *session, struct buffer *window);

#endif
