/* Asks the SQL Server Browser for a named instance's port ([MC-SQLR]). */
#ifndef PARBCP_TRANSPORT_BROWSER_H
#define PARBCP_TRANSPORT_BROWSER_H

#include "transport/address.h"
#include "transport/patience.h"

#define BROWSER_PORT 1434

/* Fills in the port of an address that names an instance and no port. Others are left as they are. */
bool browser_complete(struct address *address, unsigned browser_port, const struct patience *patience,
                      struct error *error);

#endif
