/* What the user chose about Entra and Blob Storage. Strings may be NULL. */
#ifndef PARBCP_AZURE_OPTIONS_H
#define PARBCP_AZURE_OPTIONS_H

#include <stdbool.h>

enum identity_kind {
    IDENTITY_AUTOMATIC,
    IDENTITY_MANAGED,
    IDENTITY_SERVICE_PRINCIPAL,
    IDENTITY_WORKLOAD,
};

enum cloud_kind {
    CLOUD_AUTOMATIC,
    CLOUD_PUBLIC,
    CLOUD_GOVERNMENT,
};

struct azure_options {
    bool entra;             /* log in to the server with a token */
    const char *token_file; /* the same, with this token */

    enum identity_kind identity;
    const char *client_id;
    const char *tenant_id;
    const char *client_secret;
    const char *federated_token_file;

    enum cloud_kind cloud;
    const char *authority;
    const char *identity_endpoint;
    const char *ca_file;

    const char *sas; /* for Blob URLs that have none */
};

#endif
