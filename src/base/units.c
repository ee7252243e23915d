#include "base/units.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/slice.h"

struct spelled spell_things(uint64_t count, const char *noun)
{
    struct spelled out;

    snprintf(out.text, sizeof out.text, "%" PRIu64 " %s%s", count, noun, count == 1 ? "" : "s");
    return out;
}

struct spelled spell_bytes(uint64_t bytes)
{
    static const char *const units[] = {"kB", "MB", "GB", "TB"};
    struct spelled out;
    double amount = (double)bytes / 1000;
    size_t unit = 0;

    if (bytes < 1000)
        return spell_things(bytes, "byte");
    for (; amount >= 1000 && unit + 1 < COUNT_OF(units); unit++)
        amount /= 1000;
    snprintf(out.text, sizeof out.text, "%.1f %s", amount, units[unit]);
    return out;
}

struct spelled spell_seconds(double seconds)
{
    struct spelled out;
    uint64_t whole = (uint64_t)seconds;

    if (whole < 60)
        snprintf(out.text, sizeof out.text, "%.*f s", whole < 10 ? 1 : 0, seconds);
    else if (whole < 3600)
        snprintf(out.text, sizeof out.text, "%" PRIu64 " min %02" PRIu64 " s", whole / 60, whole % 60);
    else
        snprintf(out.text, sizeof out.text, "%" PRIu64 " h %02" PRIu64 " min", whole / 3600, whole / 60 % 60);
    return out;
}
