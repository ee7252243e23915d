/* The requests that would be made. None is sent. */
#include "azure/token_request.h"

#include <criterion/criterion.h>

#define PUBLIC_SERVER "mi.abc123.database.windows.net"
#define GOVERNMENT_SERVER "tcp:MI.public.abc123.database.UsGovCloudApi.net,3342"

static void expect_request(struct azure_options options, enum token_audience audience, const char *host,
                           const char *url, const char *form)
{
    struct token_request request;
    struct error error;

    cr_assert(token_request_make(&options, audience, host, &request, &error), "%s", error.message);
    cr_expect_str_eq(buffer_text(&request.url), url);
    cr_expect_str_eq(buffer_text(&request.form), form);
    token_request_free(&request);
}

Test(token_request, a_managed_identity_asks_the_metadata_service_for_the_hosts_cloud)
{
#define METADATA \
    "http://169.254.169.254/metadata/identity/oauth2/token?api-version=2018-02-01&resource=https%3A%2F%2F"
    expect_request((struct azure_options){0}, AUDIENCE_SQL, PUBLIC_SERVER, METADATA "database.windows.net%2F",
                   "");
    expect_request((struct azure_options){.client_id = "a&b"}, AUDIENCE_SQL, GOVERNMENT_SERVER,
                   METADATA "database.usgovcloudapi.net%2F&client_id=a%26b", "");
    expect_request((struct azure_options){.identity = IDENTITY_MANAGED, .client_secret = "unused"},
                   AUDIENCE_STORAGE, "https://a.blob.core.usgovcloudapi.net/c",
                   METADATA "storage.azure.com%2F", "");
}

Test(token_request, a_service_principal_asks_its_clouds_authority)
{
#define FORM(resource)                                                                                       \
    "grant_type=client_credentials&client_id=c&scope=https%3A%2F%2F" resource "%2F.default&client_secret=s%" \
    "2B"
    struct azure_options options = {.tenant_id = "t", .client_id = "c", .client_secret = "s+"};

    expect_request(options, AUDIENCE_SQL, PUBLIC_SERVER,
                   "https://login.microsoftonline.com/t/oauth2/v2.0/token", FORM("database.windows.net%2F"));
    expect_request(options, AUDIENCE_SQL, GOVERNMENT_SERVER,
                   "https://login.microsoftonline.us/t/oauth2/v2.0/token",
                   FORM("database.usgovcloudapi.net%2F"));
    expect_request(options, AUDIENCE_STORAGE, "https://a.blob.core.usgovcloudapi.net/c",
                   "https://login.microsoftonline.us/t/oauth2/v2.0/token", FORM("storage.azure.com"));
    options.cloud = CLOUD_GOVERNMENT;
    options.authority = "login.example/";
    expect_request(options, AUDIENCE_SQL, "10.0.0.4", "https://login.example/t/oauth2/v2.0/token",
                   FORM("database.usgovcloudapi.net%2F"));
}

Test(token_request, a_secret_is_never_sent_in_the_clear)
{
    struct azure_options options = {
        .tenant_id = "t", .client_id = "c", .client_secret = "s", .authority = "http://login.example"};
    struct token_request request;
    struct error error;

    cr_expect(!token_request_make(&options, AUDIENCE_SQL, PUBLIC_SERVER, &request, &error));
    cr_expect_eq(request.form.size, 0);
    token_request_free(&request);
}
