#include "azure/azure.h"

#include <math.h>
#include <time.h>

#include "azure/backoff.h"
#include "azure/token_text.h"
#include "base/memory.h"

/* A token is renewed this long before it ends, or halfway through a shorter life. */
#define RENEWAL_SECONDS 300.0
#define LONGEST_DESCRIPTION 400

static void open_http(struct http *http, const struct http *pattern)
{
    *http = (struct http){
        .ca_file = pattern->ca_file,
        .retry_seconds = pattern->retry_seconds,
        .note = pattern->note,
        .context = pattern->context,
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
}

void azure_open(struct azure *azure, const struct http *pattern)
{
    open_http(&azure->storage, pattern);
    open_http(&azure->identity, pattern);
    pthread_mutex_init(&azure->token_lock, NULL);
}

void azure_close(struct azure *azure)
{
    http_close(&azure->storage);
    http_close(&azure->identity);
    for (size_t i = 0; i < COUNT_OF(azure->tokens); i++)
        token_text_free(azure->tokens[i].text);
    pthread_mutex_destroy(&azure->token_lock);
}

bool azure_has_login(const struct azure *azure)
{
    return azure->options.entra || azure->options.token_file;
}

bool azure_has_identity(const struct azure *azure)
{
    return azure->options.identity != IDENTITY_AUTOMATIC ||
           (azure->options.entra && !azure->options.token_file);
}

/* The metadata service writes its numbers as strings. */
static double seconds_at(const json_t *answer, const char *key)
{
    const json_t *value = json_object_get(answer, key);

    return json_is_string(value) ? (double)strtoll(json_string_value(value), NULL, 10)
                                 : json_number_value(value);
}

static bool keep_token(const json_t *answer, struct held_token *held, struct error *error)
{
    char *text = token_text_from(slice_of(json_text_at(answer, "access_token")));
    double now = (double)time(NULL);
    double end = seconds_at(answer, "expires_on");
    double life = end > 0 ? end - now : seconds_at(answer, "expires_in");

    if (!text)
        return error_set(error, ERROR_FAILED, "the answer holds no access token");
    token_text_free(held->text);
    *held = (struct held_token){text, now + fmax(life / 2, life - RENEWAL_SECONDS), now + life};
    return true;
}

/* The metadata service answers 404 and 410 while it is being updated. */
static bool explain_refusal(const struct token_request *request, long status, const json_t *answer,
                            struct error *error)
{
    const char *description = json_text_at(answer, "error_description");
    size_t size = strcspn(description, "\r\n");
    bool may_pass =
        backoff_suits(status) || (request->is_managed && (status == HTTP_NOT_FOUND || status == HTTP_GONE));

    return error_set(error, may_pass ? ERROR_CONNECTION : ERROR_FAILED, "HTTP %ld%s%.*s", status,
                     size ? ": " : "", (int)(size < LONGEST_DESCRIPTION ? size : LONGEST_DESCRIPTION),
                     description);
}

static void hide_secret(char *message, const char *secret)
{
    for (char *at; secret && (at = strstr(message, secret)); message = at + strlen(secret))
        memset(at, '*', strlen(secret));
}

static bool ask_once(struct azure *azure, struct token_request *request, struct http_exchange *exchange,
                     struct held_token *held, const struct cancel *cancel, struct error *error)
{
    const char *url = buffer_text(&request->url);
    struct http_request call = {
        .method = request->is_managed ? "GET" : "POST",
        .url = url,
        .headers = {request->is_managed ? "Metadata: true" : NULL},
        .body = buffer_slice(&request->form),
        .bypasses_proxy = request->is_managed,
    };
    bool kept = http_perform(&azure->identity, &call, exchange, cancel, error);

    if (kept) {
        json_t *answer = json_loads(buffer_text(&exchange->body), 0, NULL);

        kept = exchange->status == HTTP_OK ? keep_token(answer, held, error)
                                           : explain_refusal(request, exchange->status, answer, error);
        json_decref(answer);
    }
    if (!kept && error->kind != ERROR_CANCELLED) {
        hide_secret(error->message, azure->options.client_secret);
        error_prefix(error, "no %stoken from %.*s: ", request->is_managed ? "managed identity's " : "",
                     (int)strcspn(url, "?"), url);
    }
    return kept;
}

/* While the old token lasts, a failure to renew it is not worth waiting out. */
static bool renew(struct azure *azure, enum token_audience audience, const char *host,
                  const struct cancel *cancel, struct error *error)
{
    struct held_token *held = &azure->tokens[audience];
    struct http_exchange exchange = {0};
    struct backoff backoff = {0};
    struct token_request request;
    bool usable = false;

    if (cancel_is_requested(cancel) && !held->text)
        return cancel_check(cancel, error);
    if (token_request_make(&azure->options, audience, host, &request, error)) {
        do {
            http_end(&exchange);
            usable = ask_once(azure, &request, &exchange, held, cancel, error);
            if (!usable && (double)time(NULL) < held->expires_at) {
                held->renew_at = ((double)time(NULL) + held->expires_at) / 2;
                usable = true;
            }
        } while (!usable && backoff_wait(&backoff, &azure->identity, &exchange, cancel, error));
    }
    http_end(&exchange);
    token_request_free(&request);
    return usable;
}

char *azure_token(struct azure *azure, enum token_audience audience, const char *host,
                  const struct cancel *cancel, struct error *error)
{
    const struct held_token *held = &azure->tokens[audience];
    char *token = NULL;

    pthread_mutex_lock(&azure->token_lock);
    if ((double)time(NULL) < held->renew_at || renew(azure, audience, host, cancel, error))
        token = memory_copy_text(held->text);
    pthread_mutex_unlock(&azure->token_lock);
    return token;
}

void azure_distrust_token(struct azure *azure, enum token_audience audience)
{
    pthread_mutex_lock(&azure->token_lock);
    azure->tokens[audience].renew_at = 0;
    pthread_mutex_unlock(&azure->token_lock);
}

/* The file is read for each login, so that whatever wrote it can renew it. Its name is not shown, since what
 * follows -P may be a password after all. */
char *azure_login_token(void *context, const struct cancel *cancel, struct error *error)
{
    struct azure *azure = context;

    if (!azure->options.token_file)
        return azure_token(azure, AUDIENCE_SQL, azure->server, cancel, error);

    char *token = token_text_read(azure->options.token_file, error);
    if (!token)
        error_prefix(error, "the token file (--token-file, or -P with -G): ");
    return token;
}
