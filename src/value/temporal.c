/* The fast paths read ISO's and Db2's spellings, whose parts stand at fixed places. */
#include "value/temporal.h"

#include <pthread.h>

#include "base/memory.h"
#include "value/digits.h"
#include "value/spelling.h"

#define COMPACT_DATE_SIZE (sizeof "yyyymmdd" - 1)
#define ISO_DATE_SIZE (sizeof "yyyy-mm-dd" - 1)
#define CLOCK_SIZE (sizeof "hh:mm:ss" - 1)
#define LAST_MONTH_AND_DAY 1231
#define YEAR_KIND_BITS 2
#define YEAR_KIND_MASK ((1 << YEAR_KIND_BITS) - 1)

enum year_kind {
    YEAR_ZERO, /* has no days */
    YEAR_COMMON,
    YEAR_LEAP,
};

/* moment_count_days as two look-ups. */
static struct {
    uint32_t years[MOMENT_LAST_YEAR + 1]; /* the days before each year, and then its kind */
    uint16_t day_numbers[LAST_MONTH_AND_DAY + 1]
                        [YEAR_KIND_MASK + 1]; /* by mmdd and kind; 0 for no such day */
} calendar;

static void compute_calendar(void)
{
    static const unsigned samples[] = {[YEAR_COMMON] = 1, [YEAR_LEAP] = 4};
    uint32_t days = 0;

    for (unsigned year = 1; moment_count_days(year, 1, 1, &days); year++)
        calendar.years[year] = days << YEAR_KIND_BITS | (moment_is_leap_year(year) ? YEAR_LEAP : YEAR_COMMON);
    for (unsigned kind = YEAR_COMMON; kind <= YEAR_LEAP; kind++) {
        uint16_t number = 0;

        for (unsigned mmdd = 0; mmdd <= LAST_MONTH_AND_DAY; mmdd++) {
            if (moment_count_days(samples[kind], mmdd / 100, mmdd % 100, &days))
                calendar.day_numbers[mmdd][kind] = ++number;
        }
    }
}

GENERAL_PATH struct encoded encode_any(const struct converter *converter, struct slice text, uint8_t *out)
{
    struct moment moment;

    text = value_trim(text);
    if (text.size == 0)
        return converter_encode_null(converter, out);

    enum value_status status = spelling_read(converter, text, &moment);

    return status == VALUE_OK ? moment_write(converter, &moment, out) : value_fault(status);
}

FAST_PATH unsigned byte_at(uint64_t word, unsigned index)
{
    return (uint8_t)(word >> 8 * index);
}

/* `digits` is yyyymmdd, as digits_load gives it. */
FAST_PATH bool read_date_digits(uint64_t digits, uint32_t *days)
{
    uint64_t halves = digits_join_fours((vector_words){digits, 0})[0];
    uint64_t year = (uint32_t)halves;
    uint64_t month_and_day = halves >> 32;

    if (!digits_are_valid(digits) || month_and_day > LAST_MONTH_AND_DAY)
        return false;

    unsigned day = calendar.day_numbers[month_and_day][calendar.years[year] & YEAR_KIND_MASK];

    *days = (calendar.years[year] >> YEAR_KIND_BITS) + day - 1;
    return day != 0;
}

FAST_PATH bool read_iso_date(const uint8_t *text, uint32_t *days)
{
    const uint64_t dashes = 0xFF0000FF00000000;
    uint64_t front =
        bytes_load(text, DIGITS_PER_WORD) ^ bytes_load((const uint8_t *)"0000-00-", DIGITS_PER_WORD);
    uint64_t day = bytes_load(text + DIGITS_PER_WORD, 2) ^ (uint16_t)EACH_BYTE('0');

    return (front & dashes) == 0 && read_date_digits((uint32_t)front | front >> 40 << 32 | day << 48, days);
}

/* Takes hh:mm:ss or hh.mm.ss and a fraction that the scale holds, in units of that scale. */
FAST_PATH bool take_time(struct slice *text, size_t scale, uint64_t *units)
{
    const uint64_t separators = 0x0000FF0000FF0000;
    uint64_t marks = bytes_load(text->data, CLOCK_SIZE) & separators;
    uint64_t digits = digits_load(text->data) & ~separators;
    uint64_t pairs = digits_pair_up(digits);
    unsigned hour = byte_at(pairs, 0);
    unsigned minute = byte_at(pairs, 3);
    unsigned second = byte_at(pairs, 6);

    if (text->size < CLOCK_SIZE ||
        (marks != (EACH_BYTE(':') & separators) && marks != (EACH_BYTE('.') & separators)))
        return false;
    if (!digits_are_valid(digits) || hour >= HOURS_PER_DAY || minute >= MINUTES_PER_HOUR ||
        second >= SECONDS_PER_MINUTE)
        return false;
    *units = moment_count_seconds(hour, minute, second) * digits_powers[scale];
    *text = slice_after(*text, CLOCK_SIZE);
    if (!value_take_byte(text, '.'))
        return true;

    size_t count = vector_first(~digits_bits(text->data, '9'));

    count = count < text->size ? count : text->size;

    size_t kept = count < scale ? count : scale;

    if (count == 0 || count > MOMENT_FRACTION_DIGITS ||
        (count > kept && vector_first(~digits_bits(text->data + kept, '0')) < count - kept))
        return false;
    *units += digits_value(text->data, kept) * digits_powers[scale - kept];
    *text = slice_after(*text, count);
    return true;
}

FAST_PATH bool read_date(struct slice text, uint32_t *days)
{
    if (text.size == ISO_DATE_SIZE)
        return read_iso_date(text.data, days);
    return text.size == COMPACT_DATE_SIZE && read_date_digits(digits_load(text.data), days);
}

/* Takes a date and a time, or a date that is all of the text. */
FAST_PATH bool take_timestamp(struct slice *text, size_t scale, uint32_t *days, uint64_t *units)
{
    if (text->size <= ISO_DATE_SIZE) {
        struct slice date = *text;

        *text = slice_after(date, date.size);
        *units = 0;
        return read_date(date, days);
    }

    uint8_t separator = text->data[ISO_DATE_SIZE];

    if ((separator != ' ' && separator != '-' && separator != 'T') || !read_iso_date(text->data, days))
        return false;
    *text = slice_after(*text, ISO_DATE_SIZE + 1);
    return take_time(text, scale, units);
}

/* Whether nothing is left but perhaps the Z of UTC. */
FAST_PATH bool is_finished(struct slice rest)
{
    return rest.size == 0 || (rest.size == 1 && rest.data[0] == 'Z');
}

/* Between the fast paths and the general one: the same spellings, but with digits that the column may lack.
 */
GENERAL_PATH struct encoded encode_iso(const struct converter *converter, struct slice text, uint8_t *out)
{
    struct slice rest = text;
    uint32_t days = 0;
    uint64_t time;
    int offset = 0;

    if (!take_timestamp(&rest, MOMENT_FRACTION_DIGITS, &days, &time) ||
        (rest.size > 0 && !spelling_read_offset(rest, &offset)))
        return encode_any(converter, text, out);
    return moment_write_exact(converter, days, time, offset, out);
}

static struct encoded encode_date(const struct converter *converter, struct slice text, uint8_t *out)
{
    uint32_t days = 0;

    if (UNLIKELY(!read_date(text, &days)))
        return encode_iso(converter, text, out);
    bytes_store(out, days << 8 | WIRE_DATE_SIZE, sizeof days);
    return (struct encoded){out + 1 + WIRE_DATE_SIZE, VALUE_OK};
}

static struct encoded encode_time(const struct converter *converter, struct slice text, uint8_t *out)
{
    struct slice rest = text;
    uint64_t units;

    if (UNLIKELY(!take_time(&rest, converter->scale, &units) || !is_finished(rest)))
        return encode_any(converter, text, out);
    return value_write_word(converter, units, out);
}

typedef struct encoded timestamp_writer(const struct converter *converter, uint32_t days, uint64_t units,
                                        uint8_t *out);

FAST_PATH struct encoded encode_timestamp(const struct converter *converter, timestamp_writer *write,
                                          struct slice text, uint8_t *out)
{
    struct slice rest = text;
    uint32_t days = 0;
    uint64_t units;

    if (UNLIKELY(!take_timestamp(&rest, converter->scale, &days, &units) || !is_finished(rest)))
        return encode_iso(converter, text, out);
    return write(converter, days, units, out);
}

static struct encoded encode_datetime2(const struct converter *converter, struct slice text, uint8_t *out)
{
    return encode_timestamp(converter, moment_write_datetime2, text, out);
}

static struct encoded encode_datetime(const struct converter *converter, struct slice text, uint8_t *out)
{
    return encode_timestamp(converter, moment_write_datetime, text, out);
}

static struct encoded encode_datetimeoffset(const struct converter *converter, struct slice text,
                                            uint8_t *out)
{
    struct slice rest = text;
    uint32_t days = 0;
    uint64_t units;
    int offset;

    if (UNLIKELY(!take_timestamp(&rest, converter->scale, &days, &units) ||
                 !spelling_read_offset(rest, &offset)))
        return encode_iso(converter, text, out);
    return moment_write_datetimeoffset(converter, days, units, offset, out);
}

static value_encoder *const encoders[] = {
    [SQL_DATE] = encode_date,           [SQL_TIME] = encode_time,
    [SQL_DATETIME2] = encode_datetime2, [SQL_DATETIMEOFFSET] = encode_datetimeoffset,
    [SQL_SMALLDATETIME] = encode_iso,   [SQL_DATETIME] = encode_datetime,
};

bool temporal_prepare(struct converter *converter, const struct value_options *options, struct error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    enum sql_type type = converter->column->type;
    struct moment_formats formats;

    pthread_once(&once, compute_calendar);
    if (!spelling_compile(&formats, options, error))
        return false;
    converter->formats = memory_zeroed(1, sizeof formats);
    *converter->formats = formats;
    converter->encode = spelling_agrees_with_iso(&formats) ? encoders[type] : encode_any;
    converter->scale = type == SQL_DATETIME ? MOMENT_DATETIME_SCALE : (uint8_t)converter->column->scale;
    return true;
}
