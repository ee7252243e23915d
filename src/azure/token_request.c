#include "azure/token_request.h"

#include "azure/token_text.h"
#include "azure/url.h"
#include "base/memory.h"

#define METADATA_ENDPOINT "http://169.254.169.254/metadata/identity/oauth2/token"
#define METADATA_VERSION "2018-02-01"
#define STORAGE_RESOURCE "https://storage.azure.com/"
#define GOVERNMENT_DOMAIN ".usgovcloudapi.net"

static const struct cloud {
    const char *authority;
    const char *resources[2];
} clouds[] = {
    [CLOUD_PUBLIC] =
        {"https://login.microsoftonline.com",
         {[AUDIENCE_SQL] = "https://database.windows.net/", [AUDIENCE_STORAGE] = STORAGE_RESOURCE}},
    [CLOUD_GOVERNMENT] =
        {"https://login.microsoftonline.us",
         {[AUDIENCE_SQL] = "https://database.usgovcloudapi.net/", [AUDIENCE_STORAGE] = STORAGE_RESOURCE}},
};

static const struct cloud *cloud_of(const struct azure_options *options, const char *host)
{
    if (options->cloud != CLOUD_AUTOMATIC)
        return &clouds[options->cloud];
    return &clouds[strcasestr(host, GOVERNMENT_DOMAIN) ? CLOUD_GOVERNMENT : CLOUD_PUBLIC];
}

static enum identity_kind identity_of(const struct azure_options *options)
{
    if (options->identity != IDENTITY_AUTOMATIC)
        return options->identity;
    if (options->client_secret)
        return IDENTITY_SERVICE_PRINCIPAL;
    return options->federated_token_file ? IDENTITY_WORKLOAD : IDENTITY_MANAGED;
}

static bool ask_the_machine(const struct azure_options *options, const char *resource,
                            struct token_request *request, struct error *error)
{
    const char *endpoint = options->identity_endpoint ? options->identity_endpoint : METADATA_ENDPOINT;

    if (!url_is_web(endpoint) || strchr(endpoint, '?'))
        return error_set(error, ERROR_USAGE,
                         "--identity-endpoint takes an http or https URL without a query");
    buffer_printf(&request->url, "%s?", endpoint);
    url_append_field(&request->url, "api-version", METADATA_VERSION);
    url_append_field(&request->url, "resource", resource);
    if (options->client_id)
        url_append_field(&request->url, "client_id", options->client_id);
    return true;
}

/* Kubernetes replaces the file before the token in it expires, so it is read each time. */
static bool add_assertion(const char *path, struct buffer *form, struct error *error)
{
    char *assertion = token_text_read(path, error);

    if (!assertion)
        return error_prefix(error, "--federated-token-file %s: ", path);
    url_append_field(form, "client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer");
    url_append_field(form, "client_assertion", assertion);
    token_text_free(assertion);
    return true;
}

static bool require(const char *value, const char *names, struct error *error)
{
    return value || error_set(error, ERROR_USAGE, "this identity needs %s", names);
}

static bool ask_the_authority(const struct azure_options *options, const struct cloud *cloud,
                              enum token_audience audience, struct token_request *request,
                              struct error *error)
{
    const char *authority = options->authority ? options->authority : cloud->authority;
    bool is_workload = identity_of(options) == IDENTITY_WORKLOAD;

    if (!require(options->tenant_id, "--tenant-id or AZURE_TENANT_ID", error) ||
        !require(options->client_id, "--client-id or AZURE_CLIENT_ID", error) ||
        !(is_workload ? require(options->federated_token_file,
                                "--federated-token-file or AZURE_FEDERATED_TOKEN_FILE", error)
                      : require(options->client_secret, "--client-secret or AZURE_CLIENT_SECRET", error)))
        return false;
    buffer_printf(&request->url, "%s%s%s", strstr(authority, "://") ? "" : "https://", authority,
                  authority[strlen(authority) - 1] == '/' ? "" : "/");
    url_append_escaped(&request->url, slice_of(options->tenant_id));
    buffer_append_text(&request->url, "/oauth2/v2.0/token");
    if (!url_is_private(buffer_text(&request->url)))
        return error_set(error, ERROR_USAGE, "--authority takes an https URL, since a secret is sent there");

    /* Entra drops "/.default" to get the audience, and the server's must keep its own slash. */
    char *scope =
        memory_printf("%s%s.default", cloud->resources[audience], audience == AUDIENCE_SQL ? "/" : "");
    url_append_field(&request->form, "grant_type", "client_credentials");
    url_append_field(&request->form, "client_id", options->client_id);
    url_append_field(&request->form, "scope", scope);
    free(scope);
    if (is_workload)
        return add_assertion(options->federated_token_file, &request->form, error);
    url_append_field(&request->form, "client_secret", options->client_secret);
    return true;
}

bool token_request_make(const struct azure_options *options, enum token_audience audience, const char *host,
                        struct token_request *request, struct error *error)
{
    const struct cloud *cloud = cloud_of(options, host);

    *request = (struct token_request){.is_managed = identity_of(options) == IDENTITY_MANAGED};
    if (request->is_managed)
        return ask_the_machine(options, cloud->resources[audience], request, error);
    return ask_the_authority(options, cloud, audience, request, error);
}

void token_request_free(struct token_request *request)
{
    if (request->form.data)
        explicit_bzero(request->form.data, request->form.size);
    buffer_free(&request->form);
    buffer_free(&request->url);
}
