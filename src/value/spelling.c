#include "value/spelling.h"

#include <pthread.h>

#include "base/text.h"
#include "value/digits.h"

#define SHOWN_FORMAT_SIZE 80
#define MILLISECOND_DIGITS 3

/* Each of these has one meaning wherever it is in use, and no text matches two of them. */
static const char *const known_formats[] = {
    "YYYY-M-D",   "YYYYMMDD",    "D.M.YYYY",   "YYYY/M/D",   "YYYY.M.D",
    "D-MMM-YYYY", "D MMM YYYY",  "D/MMM/YYYY", "DMMMYYYY",   "D. MMM YYYY",
    "MMM D YYYY", "MMM D, YYYY", "MMM-D-YYYY", "YYYY-MMM-D", "YYYY MMM D",
};

/* These are day first in some countries and month first in others. */
static const char *const ambiguous_formats[] = {"D/M/YYYY", "D-M-YYYY", "D.M.YYYY", "D M YYYY"};

static struct pattern known_dates[COUNT_OF(known_formats)];
static struct pattern ambiguous_dates[COUNT_OF(ambiguous_formats)];

static void compile_own_formats(void)
{
    for (size_t i = 0; i < COUNT_OF(known_formats); i++)
        pattern_compile(&known_dates[i], PATTERN_DATE, known_formats[i]);
    for (size_t i = 0; i < COUNT_OF(ambiguous_formats); i++)
        pattern_compile(&ambiguous_dates[i], PATTERN_DATE, ambiguous_formats[i]);
}

static bool compile_option(struct pattern *pattern, enum pattern_kind kind, const char *option,
                           const char *format, struct error *error)
{
    const char *problem = format ? pattern_compile(pattern, kind, format) : NULL;
    struct buffer shown = {0};

    if (!problem)
        return true;
    text_append_printable(&shown, slice_of(format), SHOWN_FORMAT_SIZE);
    error_set(error, ERROR_USAGE, "%s \"%s\": %s", option, buffer_text(&shown), problem);
    buffer_free(&shown);
    return false;
}

bool spelling_compile(struct moment_formats *formats, const struct value_options *options,
                      struct error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, compile_own_formats);
    *formats = (struct moment_formats){0};
    return compile_option(&formats->date, PATTERN_DATE, "--date-format", options->date_format, error) &&
           compile_option(&formats->time, PATTERN_TIME, "--time-format", options->time_format, error) &&
           compile_option(&formats->timestamp, PATTERN_TIMESTAMP, "--timestamp-format",
                          options->timestamp_format, error);
}

/* A digit that stands for itself would be read as part of a number in ISO text. */
static bool reads_as_iso_does(const struct pattern *pattern)
{
    for (unsigned i = 0; i < pattern->count; i++) {
        if (pattern->elements[i].literal >= '0' && pattern->elements[i].literal <= '9')
            return false;
    }
    return pattern_agrees_with_iso(pattern);
}

bool spelling_agrees_with_iso(const struct moment_formats *formats)
{
    return reads_as_iso_does(&formats->date) && reads_as_iso_does(&formats->time) &&
           reads_as_iso_does(&formats->timestamp);
}

bool spelling_read_offset(struct slice text, int *offset)
{
    unsigned hours;
    unsigned minutes = 0;

    *offset = 0;
    text = value_skip_blanks(text);
    if (text.size == 0 || value_is_word(text, "z") || value_is_word(text, "utc") ||
        value_is_word(text, "gmt"))
        return true;

    bool behind = value_take_byte(&text, '-');

    if (!(behind || value_take_byte(&text, '+')) || !pattern_take_number(&text, 2, 2, &hours))
        return false;
    if ((value_take_byte(&text, ':') || text.size > 0) && !pattern_take_number(&text, 2, 2, &minutes))
        return false;
    *offset = (int)(hours * MINUTES_PER_HOUR + minutes) * (behind ? -1 : 1);
    return text.size == 0 && minutes < MINUTES_PER_HOUR;
}

static bool take_any_fraction(struct slice *text, struct moment *moment)
{
    struct slice digits = *text;

    /* SQL Server's older styles put a colon before the milliseconds, where ":5" would mean .005. */
    if (value_take_byte(&digits, ':') && digits_take(&digits, '9').size >= MILLISECOND_DIGITS)
        *text = slice_after(*text, 1);
    else if (!value_take_byte(text, '.') && !value_take_byte(text, ','))
        return true;
    return pattern_take_fraction(text, SIZE_MAX, &moment->picoseconds);
}

/* What follows the hour: minutes, and perhaps seconds, after colons, after dots or, in hhmmss, after nothing.
 */
static bool take_minutes_on(struct slice *text, bool two_digit_hour, struct moment *moment)
{
    uint8_t separator = text->size > 0 ? text->data[0] : '\0';
    size_t least_digits = separator == ':' ? 1 : 2;

    if (separator != ':' && separator != '.')
        return two_digit_hour && pattern_take_number(text, 2, 2, &moment->minute) &&
               pattern_take_number(text, 2, 2, &moment->second) && take_any_fraction(text, moment);
    *text = slice_after(*text, 1);
    if (!pattern_take_number(text, least_digits, 2, &moment->minute))
        return false;
    return !value_take_byte(text, separator) ||
           (pattern_take_number(text, least_digits, 2, &moment->second) && take_any_fraction(text, moment));
}

static bool read_known_time(struct slice text, struct moment *moment)
{
    struct slice rest = text;

    moment->minute = moment->second = 0;
    moment->picoseconds = 0;
    if (!pattern_take_number(&rest, 1, 2, &moment->hour))
        return false;

    struct slice after_hour = value_skip_blanks(rest);

    if (pattern_take_meridiem(&after_hour, &moment->hour))
        return spelling_read_offset(after_hour, &moment->offset);
    if (!take_minutes_on(&rest, text.size - rest.size == 2, moment))
        return false;
    rest = value_skip_blanks(rest);
    pattern_take_meridiem(&rest, &moment->hour);
    return spelling_read_offset(rest, &moment->offset);
}

static bool read_date_alone(const struct pattern *date, struct slice text, struct moment *moment)
{
    return pattern_take(date, &text, moment) && text.size == 0;
}

static bool read_formatted(const struct pattern *pattern, struct slice text, struct moment *moment)
{
    return pattern_take(pattern, &text, moment) && spelling_read_offset(text, &moment->offset);
}

static bool read_time(const struct moment_formats *formats, struct slice text, struct moment *moment)
{
    return read_formatted(&formats->time, text, moment) || read_known_time(text, moment);
}

/* XML writes a date's offset as in 2031-05-06-07:00, which must not pass for seven o'clock. */
static bool looks_like_offset(struct slice text)
{
    return text.size == strlen("-07:00") && text.data[0] == '-' && text.data[strlen("-07")] == ':';
}

static bool read_date_and_time(const struct moment_formats *formats, const struct pattern *date,
                               struct slice text, struct moment *moment)
{
    static const char joints[] = {'T', 't', '-', ','};
    struct slice whole = text;

    *moment = (struct moment){0};
    if (!pattern_take(date, &text, moment))
        return false;
    if (text.size == 0)
        return true;
    /* Only yyyymmddhhmmss goes on with no separator. */
    if (digits_include(text.data[0]))
        return digits_take(&whole, '9').size == strlen("yyyymmddhhmmss") && read_time(formats, text, moment);
    if (looks_like_offset(text))
        return false;
    return (value_is_blank(text.data[0]) || memchr(joints, text.data[0], sizeof joints)) &&
           read_time(formats, value_skip_blanks(slice_after(text, 1)), moment);
}

enum value_status spelling_read(const struct converter *converter, struct slice text, struct moment *moment)
{
    struct moment_formats *formats = converter->formats;

    *moment = (struct moment){0};
    if (converter->column->type == SQL_TIME)
        return read_time(formats, text, moment) ? VALUE_OK : VALUE_NOT_A_TIME;
    /* A bare date is --date-format's, even if it also matches the start of --timestamp-format. */
    if (read_date_alone(&formats->date, text, moment) || read_formatted(&formats->timestamp, text, moment) ||
        read_date_and_time(formats, &formats->date, text, moment))
        return VALUE_OK;
    for (size_t i = 0; i < COUNT_OF(known_dates); i++) {
        size_t index = (formats->last_known + i) % COUNT_OF(known_dates);
        const struct pattern *date = &known_dates[index];

        if (!pattern_contradicts(date, &formats->date) && !pattern_contradicts(date, &formats->timestamp) &&
            read_date_and_time(formats, date, text, moment)) {
            formats->last_known = index;
            return VALUE_OK;
        }
    }
    for (size_t i = 0; i < COUNT_OF(ambiguous_dates) && formats->date.count == 0; i++) {
        if (read_date_and_time(formats, &ambiguous_dates[i], text, moment))
            return VALUE_AMBIGUOUS_DATE;
    }
    return VALUE_NOT_A_DATE;
}
