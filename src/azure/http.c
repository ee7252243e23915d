#include "azure/http.h"

#include <ctype.h>
#include <curl/curl.h>

#include "azure/url.h"
#include "base/clock.h"
#include "base/memory.h"

#define CONNECT_SECONDS 20L
#define SILENT_SECONDS 60L
#define GRACE_SECONDS 2.0
#define POLL_MILLISECONDS 250
#define RECEIVE_SIZE (256 * KIB)
#define DEFAULT_LIMIT (64 * MIB)

struct http_channel {
    CURLM *multi;
};

struct http_transfer {
    struct http *http;
    struct http_channel *channel;
    CURL *easy;
    struct curl_slist *headers;
    uint8_t *into;
    size_t limit;
    bool is_over;
    CURLcode result;
    char reason[CURL_ERROR_SIZE];
};

static const CURLcode passing_faults[] = {
    CURLE_COULDNT_RESOLVE_PROXY, CURLE_COULDNT_RESOLVE_HOST, CURLE_COULDNT_CONNECT,
    CURLE_PARTIAL_FILE,          CURLE_OPERATION_TIMEDOUT,   CURLE_SSL_CONNECT_ERROR,
    CURLE_GOT_NOTHING,           CURLE_SEND_ERROR,           CURLE_RECV_ERROR,
};

static void start_library(void)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
}

struct http_channel *http_channel_take(struct http *http)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, start_library);
    pthread_mutex_lock(&http->lock);
    struct http_channel *channel = http->idle_count ? http->idle[--http->idle_count] : NULL;
    pthread_mutex_unlock(&http->lock);
    if (!channel) {
        channel = memory_zeroed(1, sizeof *channel);
        channel->multi = memory_check(curl_multi_init());
        curl_multi_setopt(channel->multi, CURLMOPT_MAXCONNECTS, (long)HTTP_MOST_CONNECTIONS);
    }
    return channel;
}

void http_channel_return(struct http *http, struct http_channel *channel)
{
    pthread_mutex_lock(&http->lock);
    http->idle = memory_room_for_next(http->idle, http->idle_count, sizeof(struct http_channel *));
    http->idle[http->idle_count++] = channel;
    pthread_mutex_unlock(&http->lock);
}

void http_close(struct http *http)
{
    for (size_t i = 0; i < http->idle_count; i++) {
        curl_multi_cleanup(http->idle[i]->multi);
        free(http->idle[i]);
    }
    free(http->idle);
}

static size_t take_header(char *line, size_t one, size_t size, void *context)
{
    struct http_exchange *exchange = context;
    const char *colon = memchr(line, ':', size);
    const char *end = line + size;

    (void)one;
    curl_easy_getinfo(exchange->transfer->easy, CURLINFO_RESPONSE_CODE, &exchange->status);
    if (!colon)
        return size;

    char *name = memory_printf("%.*s", (int)(colon - line), line);
    const char *value = colon + 1;
    for (char *letter = name; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    while (value < end && isspace((unsigned char)*value))
        value++;
    while (value < end && isspace((unsigned char)end[-1]))
        end--;
    json_object_set_new(exchange->headers, name, json_stringn(value, (size_t)(end - value)));
    free(name);
    return size;
}

static size_t take_body(char *bytes, size_t one, size_t size, void *context)
{
    struct http_exchange *exchange = context;
    const struct http_transfer *transfer = exchange->transfer;
    bool is_placed = transfer->into && exchange->status == HTTP_PARTIAL_CONTENT;
    size_t limit = exchange->status >= HTTP_FIRST_FAILURE ? DEFAULT_LIMIT : transfer->limit;
    size_t room = limit - (is_placed ? exchange->received : exchange->body.size);

    (void)one;
    exchange->too_long = size > room;
    size = exchange->too_long ? room : size;
    if (is_placed) {
        memcpy(transfer->into + exchange->received, bytes, size);
        exchange->received += size;
    } else {
        buffer_append(&exchange->body, bytes, size);
    }
    return size;
}

static void add_header(struct http_transfer *transfer, const char *line)
{
    if (line)
        transfer->headers = memory_check(curl_slist_append(transfer->headers, line));
}

static void describe_request(struct http_transfer *transfer, const struct http_request *request)
{
    CURL *easy = transfer->easy;

    for (size_t i = 0; i < HTTP_MOST_HEADERS; i++)
        add_header(transfer, request->headers[i]);
    add_header(transfer, "Expect:");
    curl_easy_setopt(easy, CURLOPT_URL, request->url);
    curl_easy_setopt(easy, CURLOPT_PATH_AS_IS, 1L);
    curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, request->method);
    curl_easy_setopt(easy, CURLOPT_NOBODY, (long)(strcmp(request->method, "HEAD") == 0));
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, transfer->headers);
    curl_easy_setopt(easy, CURLOPT_USERAGENT, "parbcp/" PARBCP_VERSION);
    if (request->body.data) {
        curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->body.size);
        curl_easy_setopt(easy, CURLOPT_POSTFIELDS, request->body.data);
    }
    if (request->bypasses_proxy || url_is_loopback(request->url))
        curl_easy_setopt(easy, CURLOPT_NOPROXY, "*");
}

static void describe_connection(CURL *easy, const struct http *http)
{
    /* Each range gets a connection of its own, where HTTP/2 would put them all on one. */
    curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(easy, CURLOPT_SSLVERSION, (long)CURL_SSLVERSION_TLSv1_2);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT, CONNECT_SECONDS);
    curl_easy_setopt(easy, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(easy, CURLOPT_LOW_SPEED_TIME, SILENT_SECONDS);
    curl_easy_setopt(easy, CURLOPT_BUFFERSIZE, (long)RECEIVE_SIZE);
    if (http->ca_file) {
        curl_easy_setopt(easy, CURLOPT_CAINFO, http->ca_file);
        curl_easy_setopt(easy, CURLOPT_CAPATH, NULL);
    }
}

void http_start(struct http *http, struct http_channel *channel, const struct http_request *request,
                struct http_exchange *exchange)
{
    struct http_transfer *transfer = memory_zeroed(1, sizeof *transfer);
    CURL *easy = memory_check(curl_easy_init());

    *transfer = (struct http_transfer){
        .http = http,
        .channel = channel,
        .easy = easy,
        .into = request->into,
        .limit = request->limit ? request->limit : DEFAULT_LIMIT,
    };
    *exchange = (struct http_exchange){.headers = json_object(), .transfer = transfer};
    describe_request(transfer, request);
    describe_connection(easy, http);
    curl_easy_setopt(easy, CURLOPT_PRIVATE, transfer);
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, transfer->reason);
    curl_easy_setopt(easy, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, take_header);
    curl_easy_setopt(easy, CURLOPT_HEADERDATA, exchange);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, take_body);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, exchange);
    memory_check(curl_multi_add_handle(channel->multi, easy) == CURLM_OK ? easy : NULL);
}

void http_advance(struct http_channel *channel)
{
    int count;

    curl_multi_perform(channel->multi, &count);
    for (CURLMsg *message; (message = curl_multi_info_read(channel->multi, &count));) {
        char *owner;

        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &owner);

        struct http_transfer *transfer = (struct http_transfer *)owner;
        transfer->is_over = true;
        transfer->result = message->data.result;
    }
}

static bool judge(const struct http_exchange *exchange, struct error *error)
{
    const struct http_transfer *transfer = exchange->transfer;
    enum error_kind kind = ERROR_FAILED;

    if (exchange->status != 0)
        transfer->http->reached = true;
    if (transfer->result == CURLE_OK || exchange->too_long)
        return true;
    for (size_t i = 0; i < COUNT_OF(passing_faults); i++)
        kind = transfer->result == passing_faults[i] ? ERROR_CONNECTION : kind;
    return error_set(
        error, kind, "%s%s", *transfer->reason ? transfer->reason : curl_easy_strerror(transfer->result),
        transfer->result == CURLE_PEER_FAILED_VERIFICATION ? " (--azure-ca-file names an authority to trust)"
                                                           : "");
}

static bool await(struct http_exchange *exchange, const struct cancel *cancel, double grace,
                  struct error *error)
{
    const struct http_transfer *transfer = exchange->transfer;
    double deadline = 0;

    while (http_advance(transfer->channel), !transfer->is_over) {
        struct curl_waitfd stop = {cancel ? cancel->descriptor : -1, CURL_WAIT_POLLIN, 0};

        if (deadline == 0 && cancel_is_requested(cancel))
            deadline = clock_seconds() + grace;
        if (deadline > 0 && clock_seconds() >= deadline)
            return cancel_check(cancel, error);
        curl_multi_poll(transfer->channel->multi, &stop, cancel && deadline == 0, POLL_MILLISECONDS, NULL);
    }
    return judge(exchange, error);
}

bool http_await(struct http_exchange *exchange, const struct cancel *cancel, struct error *error)
{
    return await(exchange, cancel, 0, error);
}

static void end_transfer(struct http_exchange *exchange)
{
    struct http_transfer *transfer = exchange->transfer;

    if (!transfer)
        return;
    curl_multi_remove_handle(transfer->channel->multi, transfer->easy);
    curl_easy_cleanup(transfer->easy);
    curl_slist_free_all(transfer->headers);
    free(transfer);
    exchange->transfer = NULL;
}

bool http_perform(struct http *http, const struct http_request *request, struct http_exchange *exchange,
                  const struct cancel *cancel, struct error *error)
{
    struct http_channel *channel = http_channel_take(http);

    http_start(http, channel, request, exchange);

    bool answered = await(exchange, cancel, GRACE_SECONDS, error);
    end_transfer(exchange);
    http_channel_return(http, channel);
    return answered;
}

void http_end(struct http_exchange *exchange)
{
    end_transfer(exchange);
    json_decref(exchange->headers);
    buffer_free(&exchange->body);
    *exchange = (struct http_exchange){0};
}

const char *http_header(const struct http_exchange *exchange, const char *name)
{
    return json_text_at(exchange->headers, name);
}
