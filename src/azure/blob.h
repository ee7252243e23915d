/* Requests to Blob Storage, with a SAS, a token or neither, tried again while the service is busy. Any thread
 * may make them. Messages start with the blob's URL, less its query. After a refusal that is final, the
 * error's number is the HTTP status. */
#ifndef PARBCP_AZURE_BLOB_H
#define PARBCP_AZURE_BLOB_H

#include "azure/azure.h"
#include "azure/backoff.h"
#include "azure/blob_url.h"

/* An ETag without its quotes; "" stands for no blob. */
struct blob_version {
    char text[64];
};

struct blob_entry {
    char *name;
    uint64_t size;
    struct blob_version version;
    bool is_folder;
};

/* Fills all of `entry` but its name. A blob that is not there is no failure, and has no version. */
bool blob_describe(struct azure *azure, const struct blob_url *url, struct blob_entry *entry,
                   struct error *error);

/* Appends a blob's first `limit` bytes; 0 is 64 MiB. The same holds for one that is not there. */
bool blob_get(struct azure *azure, const struct blob_url *url, size_t limit, struct buffer *content,
              struct blob_version *version, struct error *error);

/* With `expected`, these two change nothing if the blob is of another version, and clear `*done`. Without it,
 * `done` may be NULL. */
bool blob_put(struct azure *azure, const struct blob_url *url, struct slice content,
              const struct blob_version *expected, bool *done, struct error *error);
bool blob_delete(struct azure *azure, const struct blob_url *url, const struct blob_version *expected,
                 bool *done, struct error *error);

/* What the requests above are made of, for listings and ranges. */
struct blob_call {
    struct azure *azure;
    const struct blob_url *url;
    const struct cancel *cancel;
    const char *fields; /* of the query; may be NULL */
    long tolerated[2];  /* failing statuses that the caller deals with */
    struct http_exchange exchange;
    struct backoff backoff;
    bool has_renewed_token;
};

/* `request` needs no URL, and leaves its last two headers free. End the exchange afterwards. */
bool blob_call_perform(struct blob_call *call, struct http_request request, struct error *error);

/* The same in steps, beside other calls on one channel. After a failed await, blob_call_retry waits and says
 * whether to start again. */
bool blob_call_start(struct blob_call *call, struct http_channel *channel, struct http_request request,
                     struct error *error);
bool blob_call_await(struct blob_call *call, struct error *error);
bool blob_call_retry(struct blob_call *call, struct error *error);

/* Puts the blob's URL in front of the message. Returns false. */
bool blob_blame(const struct blob_url *url, struct error *error);

struct blob_version blob_version_from(const char *etag);

/* Reads a count of bytes, which is all of `text`. */
bool blob_read_size(const char *text, uint64_t *size);

#endif
