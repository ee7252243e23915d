/* The address of a blob, or of a prefix, with its SAS kept apart. */
#ifndef PARBCP_AZURE_BLOB_URL_H
#define PARBCP_AZURE_BLOB_URL_H

#include "base/error.h"

struct blob_url {
    char *container; /* its URL, without a slash at the end */
    char *name;      /* unescaped; "" for the container itself */
    char *query;     /* secret; "" if there is none */
};

/* https://ACCOUNT.blob.SUFFIX/CONTAINER/NAME?SAS, or with an address for a host, as emulators have it,
 * https://ADDRESS/ACCOUNT/CONTAINER/NAME?SAS. A failure is ERROR_USAGE and leaves nothing to free. */
bool blob_url_parse(const char *text, struct blob_url *url, struct error *error);
void blob_url_free(struct blob_url *url);

/* Whether the host is one of Azure's for blobs, or this machine. No other is shown the identity's token or a
 * SAS that was not given in its URL. */
bool blob_url_is_trusted(const struct blob_url *url);

/* Another blob of the same container. */
struct blob_url blob_url_with_name(const struct blob_url *url, const char *name);

/* These are for the caller to free. The first is without the query, for people and the ledger. The second is
 * what blob_url_parse takes, and what is sent; `fields` go in front of its query. */
char *blob_url_show(const struct blob_url *url);
char *blob_url_spell(const struct blob_url *url, const char *fields);

#endif
