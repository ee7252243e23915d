/* bcp's -D: the server is named by a data source in odbc.ini, or by an entry in freetds.conf. */
#ifndef PARBCP_CLI_DATA_SOURCE_H
#define PARBCP_CLI_DATA_SOURCE_H

#include <parbcp/parbcp.h>

/* Sets the server, and whichever of the database, the login and the password the job lacks. With no login
 * from either, the login is Kerberos's. `name` may be NULL. Prints what is wrong, if anything is. */
bool data_source_apply(struct parbcp_job *job, const char *name);

#endif
