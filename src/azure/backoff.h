/* Trying an HTTP request again, after pauses that grow. {0} is a request that has not failed yet. */
#ifndef PARBCP_AZURE_BACKOFF_H
#define PARBCP_AZURE_BACKOFF_H

#include "azure/http.h"

struct backoff {
    unsigned failures;
    double first_failure;
};

/* Whether an answer says that the service is busy or briefly broken. */
bool backoff_suits(long status);

/* After the failure in `error`: waits and returns true if it is ERROR_CONNECTION and patience is left.
 * Otherwise `error` is final, and no longer of that kind. */
bool backoff_wait(struct backoff *backoff, struct http *http, const struct http_exchange *exchange,
                  const struct cancel *cancel, struct error *error);

#endif
