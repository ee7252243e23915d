#include "data/moment.h"

#include <ctype.h>
#include <endian.h>
#include <stdlib.h>

#include "base/bytes.h"
#include "data/exact.h"

#define SMALLDATETIME_DAYS 65536
#define YEAR_ZERO_OF_TM 1900

enum {
    STYLE_DEFAULT = 0,
    STYLE_ODBC_SECONDS = 20,
    STYLE_DATE = 23,
    STYLE_TIME = 108,
    STYLE_COMPACT_DATE = 112,
    STYLE_ODBC_SECONDS_WITH_CENTURY = 120,
    STYLE_ISO = 126,
    STYLE_ISO_UTC = 127,
};

struct moment moment_now(void)
{
    struct timespec now;

    clock_gettime(CLOCK_REALTIME, &now);
    return (struct moment){DAY_1970 * TICKS_PER_DAY + now.tv_sec * TICKS_PER_SECOND + now.tv_nsec / 100, 0};
}

struct moment moment_from_value(struct type type, struct value value)
{
    if (value.kind != VALUE_BYTES)
        return (struct moment){value.integer + (type.id == TYPE_TIME ? DAY_1900 * TICKS_PER_DAY : 0), 0};

    int offset = (int16_t)bytes_load(value.bytes.data + 8, 2);
    return (struct moment){(int64_t)be64toh(bytes_load(value.bytes.data, 8)) + offset * TICKS_PER_MINUTE,
                           offset};
}

int64_t moment_steps_from_ticks(int64_t ticks)
{
    return (ticks * DATETIME_STEPS_PER_SECOND + TICKS_PER_SECOND / 2) / TICKS_PER_SECOND;
}

int64_t moment_ticks_from_steps(int64_t steps)
{
    return (steps * TICKS_PER_SECOND + DATETIME_STEPS_PER_SECOND / 2) / DATETIME_STEPS_PER_SECOND;
}

static int64_t round_for(struct type type, int64_t ticks)
{
    int64_t time = ticks % TICKS_PER_DAY;
    int64_t unit = type.id == TYPE_SMALLDATETIME ? TICKS_PER_MINUTE
                                                 : (int64_t)exact_power(MOST_FRACTION_DIGITS - type.scale);

    if (type.id == TYPE_DATE)
        return ticks - time;
    if (type.id == TYPE_DATETIME)
        return ticks - time + moment_ticks_from_steps(moment_steps_from_ticks(time));
    return (ticks + unit / 2) / unit * unit;
}

static bool is_in_range(struct type type, int64_t ticks)
{
    int64_t day = ticks / TICKS_PER_DAY;

    if (type.id == TYPE_SMALLDATETIME)
        return day >= DAY_1900 && day < DAY_1900 + SMALLDATETIME_DAYS;
    return ticks >= 0 && day >= (type.id == TYPE_DATETIME ? DAY_1753 : 0) && day < DAY_10000;
}

bool moment_to_value(struct moment moment, struct type type, struct buffer *scratch, struct value *value)
{
    int64_t ticks = round_for(type, moment.ticks);

    if (moment.ticks < 0 || !is_in_range(type, ticks))
        return false;
    if (type.id != TYPE_DATETIMEOFFSET) {
        *value = value_integer(type.id == TYPE_TIME ? ticks % TICKS_PER_DAY : ticks);
        return true;
    }
    ticks -= moment.offset * TICKS_PER_MINUTE;
    scratch->size = 0;
    buffer_append(scratch, &(uint64_t){htobe64((uint64_t)ticks)}, 8);
    buffer_append(scratch, &(int16_t){(int16_t)moment.offset}, 2);
    *value = value_bytes(buffer_slice(scratch));
    return is_in_range(type, ticks);
}

struct tm moment_calendar(struct moment moment)
{
    time_t seconds = moment.ticks / TICKS_PER_SECOND - DAY_1970 * (TICKS_PER_DAY / TICKS_PER_SECOND);
    struct tm calendar;

    gmtime_r(&seconds, &calendar);
    return calendar;
}

/* Advances `text` if it starts in this strptime format. */
static bool take(const char **text, const char *format, struct tm *calendar)
{
    struct tm attempt = *calendar;
    const char *rest = strptime(*text, format, &attempt);

    if (rest) {
        *text = rest;
        *calendar = attempt;
    }
    return rest != NULL;
}

static int64_t take_fraction(const char **text)
{
    int64_t nanoseconds = 0;

    if (**text != '.')
        return 0;
    ++*text;
    for (int64_t unit = 100000000; unit > 0 && isdigit((unsigned char)**text); unit /= 10)
        nanoseconds += unit * (*(*text)++ - '0');
    return (nanoseconds + 50) / 100;
}

bool moment_parse(const char *text, struct moment *moment)
{
    struct tm calendar = {.tm_mday = 1};
    int64_t fraction = 0;

    if (take(&text, "%Y-%m-%d", &calendar) || take(&text, "%m/%d/%Y", &calendar) ||
        (strspn(text, "0123456789") == strlen("yyyymmdd") && take(&text, "%Y%m%d", &calendar)))
        text += *text == 'T';
    if (take(&text, " %H:%M", &calendar) && take(&text, ":%S", &calendar))
        fraction = take_fraction(&text);
    take(&text, " %z", &calendar);

    struct tm given = calendar;
    int64_t seconds = timegm(&calendar);
    *moment = (struct moment){DAY_1970 * TICKS_PER_DAY + seconds * TICKS_PER_SECOND + fraction,
                              (int)(given.tm_gmtoff / 60)};
    return !*text && given.tm_mday == calendar.tm_mday && given.tm_sec == calendar.tm_sec &&
           moment->ticks >= 0 && abs(moment->offset) <= LARGEST_OFFSET;
}

static const char *layout_for(struct type type, int style)
{
    if (style == STYLE_COMPACT_DATE)
        return "%4Y%m%d";
    if (type.id == TYPE_DATE || style == STYLE_DATE)
        return "%4Y-%m-%d";
    if (type.id == TYPE_TIME || style == STYLE_TIME)
        return "%T";
    if (style == STYLE_DEFAULT && !type_has_fraction(type))
        return "%b %e %4Y %l:%M%p";
    return style == STYLE_ISO || style == STYLE_ISO_UTC ? "%4Y-%m-%dT%T" : "%4Y-%m-%d %T";
}

void moment_format(struct moment moment, struct type type, int style, struct buffer *out)
{
    const char *layout = layout_for(type, style);
    bool is_iso = style == STYLE_ISO || style == STYLE_ISO_UTC;
    struct tm calendar = moment_calendar(moment);
    int64_t unit = (int64_t)exact_power(MOST_FRACTION_DIGITS - type.scale);
    int64_t fraction = (moment.ticks % TICKS_PER_SECOND + unit / 2) / unit;
    char text[64];

    buffer_append(out, text, strftime(text, sizeof text, layout, &calendar));
    if (!strstr(layout, "%T") || style == STYLE_TIME)
        return;
    if (type.scale > 0 && style != STYLE_ODBC_SECONDS && style != STYLE_ODBC_SECONDS_WITH_CENTURY &&
        (fraction || !is_iso))
        buffer_printf(out, ".%0*lld", type.scale, (long long)fraction);
    if (type.id == TYPE_DATETIMEOFFSET)
        buffer_printf(out, "%s%c%02d:%02d", is_iso ? "" : " ", moment.offset < 0 ? '-' : '+',
                      abs(moment.offset) / 60, abs(moment.offset) % 60);
}
