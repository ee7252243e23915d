/* How each kind of identity asks for a token, in each cloud. Nothing here touches the network. */
#ifndef PARBCP_AZURE_TOKEN_REQUEST_H
#define PARBCP_AZURE_TOKEN_REQUEST_H

#include "azure/options.h"
#include "base/buffer.h"
#include "base/error.h"

enum token_audience {
    AUDIENCE_SQL,
    AUDIENCE_STORAGE,
};

/* A GET for a managed identity. Otherwise a POST of the form, which holds a secret. */
struct token_request {
    struct buffer url;
    struct buffer form;
    bool is_managed;
};

/* `host` is where the token will be used, and tells the cloud unless the options do. Free the request
 * whatever the outcome. */
bool token_request_make(const struct azure_options *options, enum token_audience audience, const char *host,
                        struct token_request *request, struct error *error);
void token_request_free(struct token_request *request);

#endif
