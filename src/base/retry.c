#include "base/retry.h"

#include <math.h>
#include <stdint.h>
#include <unistd.h>

#include "base/clock.h"

#define FIRST_PAUSE 0.1
#define SECONDS_BETWEEN_NOTES 5.0

double retry_pause(unsigned failures, double longest)
{
    double pause = fmin(FIRST_PAUSE * pow(2, failures - 1.0), longest);
    uint8_t noise = 0;

    return getentropy(&noise, sizeof noise) == 0 ? pause * (1 - noise / 512.0) : pause;
}

bool retry_is_worth_noting(_Atomic double *last_note)
{
    double now = clock_seconds();
    double last = *last_note;

    return (last == 0 || now - last >= SECONDS_BETWEEN_NOTES) &&
           atomic_compare_exchange_strong(last_note, &last, now);
}
