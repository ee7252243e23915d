#include "azure/backoff.h"

#include <math.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/retry.h"
#include "base/units.h"

#define LONGEST_PAUSE 30.0

bool backoff_suits(long status)
{
    return status == HTTP_REQUEST_TIMEOUT || status == HTTP_TOO_MANY_REQUESTS ||
           (status >= HTTP_SERVER_ERROR && status != HTTP_NOT_IMPLEMENTED);
}

static void note_retry(struct http *http, const struct error *failure, double left)
{
    if (!http->note || !retry_is_worth_noting(&http->last_note))
        return;

    char *line = memory_printf("%s; trying again for up to %s", failure->message, spell_seconds(left).text);
    http->note(http->context, line);
    free(line);
}

bool backoff_wait(struct backoff *backoff, struct http *http, const struct http_exchange *exchange,
                  const struct cancel *cancel, struct error *error)
{
    double patience =
        http->reached ? http->retry_seconds : fmin(http->retry_seconds, RETRY_FIRST_CONTACT_SECONDS);
    double asked = (double)strtoul(http_header(exchange, "retry-after"), NULL, 10);

    if (error->kind != ERROR_CONNECTION)
        return false;
    if (backoff->failures++ == 0)
        backoff->first_failure = clock_seconds();

    double left = patience - (clock_seconds() - backoff->first_failure);
    if (left <= 0) {
        error->kind = ERROR_FAILED;
        return http->reached && error_append(error, " (gave up after %s; --retry-seconds waits longer)",
                                             spell_seconds(patience).text);
    }
    if (http->reached)
        note_retry(http, error, left);
    http->retries++;
    cancel_wait(cancel, -1, 0, fmin(fmax(asked, retry_pause(backoff->failures, LONGEST_PAUSE)), left));
    return cancel_check(cancel, error);
}
