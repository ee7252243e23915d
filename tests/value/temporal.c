#include <stdio.h>
#include <time.h>

#include "value/harness.h"

#define RANGE "!out of range"
#define PRECISE "!too many fraction digits"
#define NOT_A_DATE "!not a date"
#define NOT_A_TIME "!not a time"
#define NO_SUCH_DATE "!no such date"
#define NO_SUCH_TIME "!no such time"
#define AMBIGUOUS "!day and month order unknown"

#define FORMATS(...) ((struct value_options){__VA_ARGS__})

Test(temporal, dates_with_one_meaning_need_no_option)
{
    static const char *const texts[] = {
        "2031-09-06",         "20310906",
        " 2031-9-6 ",         "2031/09/06",
        "2031.09.06",         "06.09.2031",
        "6.9.2031",           "06-SEP-2031",
        "6 September 2031",   "06Sep2031",
        "Sep  6 2031",        "Sept 6, 2031",
        "2031-Sep-06",        "2031-09-06 00:00:00.000",
        "2031-09-06T00:00Z",  "2031-09-05-24.00.00",
        "Sep 6 2031 12:00AM",
    };

    for (size_t i = 0; i < COUNT_OF(texts); i++)
        EXPECT_EXAMPLES(PLAIN, {"date", texts[i], "2031-09-06"},
                        {"datetime2(0)", texts[i], "2031-09-06 00:00:00"});
}

Test(temporal, times_with_one_meaning_need_no_option)
{
    EXPECT_EXAMPLES(PLAIN, {"time(0)", "07.08.09", "07:08:09"}, {"time(0)", "7:08", "07:08:00"},
                    {"time(0)", "070809", "07:08:09"}, {"time(7)", "23:59:59.9999999", "23:59:59.9999999"},
                    {"time(3)", "07:08:09,5", "07:08:09.500"},
                    {"time(3)", "07:08:09.123000000000000", "07:08:09.123"},
                    {"time(0)", "12:30 am", "00:30:00"}, {"time(0)", "12:30PM", "12:30:00"},
                    {"time(0)", "7 pm", "19:00:00"}, {"time(0)", "07:08:09+00:00", "07:08:09"},
                    {"datetime2(6)", "2031-05-06-07.08.09.123456", "2031-05-06 07:08:09.123456"},
                    {"datetime2(0)", "20310506070809", "2031-05-06 07:08:09"},
                    {"datetime2(0)", "20310506T070809Z", "2031-05-06 07:08:09"},
                    {"datetime", "May  6 2031 07:08:09:453PM", "2031-05-06 19:08:09.453"},
                    {"datetime2(0)", "06.05.2031, 07:08", "2031-05-06 07:08:00"});
}

Test(temporal, nothing_is_guessed_at)
{
    EXPECT_EXAMPLES(ROUNDING, {"date", "03/04/2031", AMBIGUOUS}, {"date", "25-12-2031", AMBIGUOUS},
                    {"datetime", "3/4/2031 1:05 PM", AMBIGUOUS}, {"date", "06.05.31", NOT_A_DATE},
                    {"date", "06-MAY-31", NOT_A_DATE}, {"date", "45123", NOT_A_DATE},
                    {"date", "2031-05", NOT_A_DATE}, {"date", "2031-05-061", NOT_A_DATE},
                    {"date", "2031-05/06", NOT_A_DATE}, {"datetime2(0)", "07:08:09", NOT_A_DATE},
                    {"datetime2(0)", "2031-05-06-07:00", NOT_A_DATE},
                    {"datetime2(0)", "2031-05-06 07", NOT_A_DATE},
                    {"datetime2(0)", "2031-05-06 07:08:09 EST", NOT_A_DATE},
                    {"datetime2(0)", "1935817689000", NOT_A_DATE},
                    {"time(0)", "2031-05-06 07:08:09", NOT_A_TIME}, {"time(0)", "7.5", NOT_A_TIME},
                    {"time(3)", "07:08.5", NOT_A_TIME}, {"time(3)", "07:08:09:5", NOT_A_TIME},
                    {"time(0)", "07:08:09.", NOT_A_TIME}, {"time(0)", "13:00 AM", NOT_A_TIME});
}

Test(temporal, the_calendar_and_the_clock_are_checked)
{
    EXPECT_EXAMPLES(PLAIN, {"date", "0001-01-01", "0001-01-01"}, {"date", "99991231", "9999-12-31"},
                    {"date", "2000-02-29", "2000-02-29"}, {"date", "1900-02-29", NO_SUCH_DATE},
                    {"date", "2031-13-01", NO_SUCH_DATE}, {"date", "0000-05-10", NO_SUCH_DATE},
                    {"date", "00000000", NO_SUCH_DATE}, {"time(0)", "23:59:60", NO_SUCH_TIME},
                    {"time(0)", "24.00.00", RANGE}, {"datetime2(6)", "2031-05-06 25:61:00", NO_SUCH_TIME},
                    {"datetime2(6)", "2031-05-06-24.00.00.000001", NO_SUCH_TIME},
                    {"datetime2(0)", "2031-02-28-24.00.00.000000", "2031-03-01 00:00:00"},
                    {"datetime2(6)", "9999-12-31-24.00.00", RANGE},
                    {"datetime", "1753-01-01", "1753-01-01 00:00:00.000"}, {"datetime", "1752-12-31", RANGE},
                    {"smalldatetime", "2079-06-06 23:59", "2079-06-06 23:59:00"},
                    {"smalldatetime", "2079-06-07", RANGE}, {"smalldatetime not null", "1899-12-31", RANGE});
}

Test(temporal, losses_are_faults)
{
    EXPECT_EXAMPLES(PLAIN, {"datetime2(3)", "2031-05-06-07.08.09.123900", PRECISE},
                    {"time(7)", "07:08:09.0000000000001", PRECISE},
                    {"datetime", "2031-05-06 07:08:09.4531", PRECISE},
                    {"smalldatetime", "2031-05-06 07:08:09", "!seconds would be lost"});
    EXPECT_EXAMPLES(ROUNDING, {"date", "2031-05-06 00:00:00.1", "!time of day would be lost"},
                    {"date", "2031-05-06 23:59:59.9", "!time of day would be lost"},
                    {"datetime2(0)", "2031-05-06 07:08:09+01:00", "!offset would be lost"},
                    {"time(0)", "07:08-05", "!offset would be lost"});
}

Test(temporal, rounding_carries_into_the_date)
{
    EXPECT_EXAMPLES(PLAIN, {"datetime", "2031-05-06 07:08:09.455", "2031-05-06 07:08:09.457"},
                    {"datetime", "2031-12-31 23:59:59.999", "2032-01-01 00:00:00.000"},
                    {"datetime", "9999-12-31 23:59:59.998", "9999-12-31 23:59:59.997"},
                    {"datetime", "9999-12-31 23:59:59.999", RANGE});
    EXPECT_EXAMPLES(ROUNDING, {"datetime2(3)", "2031-05-06-07.08.09.123500", "~2031-05-06 07:08:09.124"},
                    {"datetime2(0)", "2031-12-31 23:59:59.5", "~2032-01-01 00:00:00"},
                    {"datetime2(7)", "9999-12-31-23.59.59.999999999999", RANGE},
                    {"time(0)", "23:59:59.5", RANGE},
                    {"datetime", "2031-05-06 07:08:09.4531", "~2031-05-06 07:08:09.453"},
                    {"smalldatetime", "2031-05-06 23:59:29.998", "~2031-05-06 23:59:00"},
                    {"smalldatetime", "2031-05-06 23:59:29.999", "~2031-05-07 00:00:00"});
}

Test(temporal, an_offset_is_kept_and_the_time_stored_in_utc)
{
    EXPECT_EXAMPLES(PLAIN, {"datetimeoffset(0)", "2031-01-01 01:00:00 +05:30", "2030-12-31 19:30:00Z+330"},
                    {"datetimeoffset(3)", "2031-12-31T23:00:00.5-0800", "2032-01-01 07:00:00.500Z-480"},
                    {"datetimeoffset(0)", "2031-01-01-01.00.00-14", "2031-01-01 15:00:00Z-840"},
                    {"datetimeoffset(0)", "2031-01-01 01:00 UTC", "2031-01-01 01:00:00Z+0"},
                    {"datetimeoffset(0)", "2031-01-01", "2031-01-01 00:00:00Z+0"},
                    {"datetimeoffset(0)", "2031-01-01 01:00:00+14:01", RANGE},
                    {"datetimeoffset(0)", "2031-01-01 01:00:00+01:60", NOT_A_DATE},
                    {"datetimeoffset(0)", "0001-01-01 00:00:00+00:01", RANGE},
                    {"datetimeoffset(0)", "9999-12-31 23:59:00-00:01", RANGE});
}

Test(temporal, formats_use_db2s_elements)
{
    EXPECT_EXAMPLES(FORMATS(.date_format = "DD/MM/YYYY"), {"date", "03/04/2031", "2031-04-03"},
                    {"date", "3/4/2031", "2031-04-03"}, {"date", "12/25/2031", NO_SUCH_DATE},
                    {"datetime", "03/04/2031", "2031-04-03 00:00:00.000"},
                    {"datetime2(0)", "03/04/2031 1:05 PM", "2031-04-03 13:05:00"});
    EXPECT_EXAMPLES(FORMATS(.date_format = "yyyyddd", .time_format = "SSSSS"),
                    {"date", "2032060", "2032-02-29"}, {"date", "2032366", "2032-12-31"},
                    {"date", "2031366", NO_SUCH_DATE}, {"date", "2031000", NO_SUCH_DATE},
                    {"time(0)", "25689", "07:08:09"}, {"time(0)", "86401", NO_SUCH_TIME});
    EXPECT_EXAMPLES(FORMATS(.timestamp_format = "MM/DD/YYYY HH:MM:SS.UUUUUU TT"),
                    {"datetime2(6)", "03/04/2031 07:08:09.000120 PM", "2031-03-04 19:08:09.000120"},
                    {"datetime2(0)", "03/04/2031", "2031-03-04 00:00:00"},
                    {"date", "20310304", "2031-03-04"});
    EXPECT_EXAMPLES(FORMATS(.timestamp_format = "DDMMMYYYY:HHMMSSUUU"),
                    {"datetimeoffset(3)", "04mar2031:070809120+01", "2031-03-04 06:08:09.120Z+60"});
}

Test(temporal, a_digit_in_a_format_is_never_read_as_a_value)
{
    EXPECT_EXAMPLES(FORMATS(.time_format = "H:00:14"), {"time(0)", "07:00:14", "07:00:00"},
                    {"time(0)", "07:00:14 ", "07:00:00"});
}

Test(temporal, a_format_rules_out_the_spellings_that_contradict_it)
{
    EXPECT_EXAMPLES(FORMATS(.date_format = "MM/DD/YYYY"), {"date", "2031-03-04", "2031-03-04"},
                    {"date", "03.04.2031", NOT_A_DATE});
    EXPECT_EXAMPLES(FORMATS(.date_format = "MM.DD.YYYY"), {"date", "03.04.2031", "2031-03-04"},
                    {"date", "25.12.2031", NO_SUCH_DATE});
    EXPECT_EXAMPLES(FORMATS(.date_format = "YYYY-DD-MM"), {"date", "2031-03-04", "2031-04-03"},
                    {"date", "20310304", NOT_A_DATE});
    EXPECT_EXAMPLES(FORMATS(.date_format = "DDMMYYYY"), {"date", "10111012", "1012-11-10"});
    EXPECT_EXAMPLES(FORMATS(.date_format = "MM/DD/YYYY", .timestamp_format = "DD/MM/YYYY HH:MM"),
                    {"datetime2(0)", "03/04/2031", "2031-03-04 00:00:00"},
                    {"datetime2(0)", "03/04/2031 07:08", "2031-04-03 07:08:00"});
}

/* The reference: timegm says whether the fields exist, and gmtime where rounding and the offset take them. */
static void predict(struct tm civil, long nanoseconds, int scale, int offset, struct buffer *out)
{
    struct tm normal = civil;
    time_t seconds = timegm(&normal);
    long unit = 1;

    for (int i = scale; i < 9; i++)
        unit *= 10;

    long rounded = (nanoseconds + unit / 2) / unit * unit;

    if (normal.tm_mday != civil.tm_mday) {
        buffer_append_text(out, NO_SUCH_DATE);
        return;
    }
    seconds += rounded / 1000000000 - offset * 60L;
    gmtime_r(&seconds, &civil);
    buffer_printf(out, "%s%04d-%02d-%02d %02d:%02d:%02d", rounded == nanoseconds ? "" : "~",
                  civil.tm_year + 1900, civil.tm_mon + 1, civil.tm_mday, civil.tm_hour, civil.tm_min,
                  civil.tm_sec);
    if (scale > 0)
        buffer_printf(out, ".%0*ld", scale, rounded % 1000000000 / unit);
}

/* Returns the fraction in nanoseconds. */
static long spell_timestamp(struct random *random, const struct tm *civil, struct buffer *text)
{
    static const char *const layouts[] = {"%4Y-%m-%d %H:%M:%S", "%4Y-%m-%d-%H.%M.%S",  "%4Y-%m-%dT%H:%M:%S",
                                          "%d.%m.%4Y %H:%M:%S", "%B %e, %4Y %H:%M:%S", "%4Y%m%d%H%M%S"};
    char spelled[64];
    char fraction[] = "000000000";
    size_t digits = random_below(random, sizeof fraction);

    strftime(spelled, sizeof spelled, layouts[random_below(random, COUNT_OF(layouts))], civil);
    buffer_printf(text, "%s%s", spelled, digits > 0 ? "." : "");
    append_random(text, random, random_below(random, 2) ? "0123456789" : "0009", digits);
    memcpy(fraction, text->data + text->size - digits, digits);
    return strtol(fraction, NULL, 10);
}

Test(temporal, random_timestamps_match_timegm)
{
    struct random random = random_seeded(3);
    struct buffer text = {0};
    struct buffer expected = {0};

    for (int i = 0; i < 40000; i++) {
        struct tm civil = {
            .tm_year = 2 + (int)random_below(&random, 9997) - 1900,
            .tm_mon = (int)random_below(&random, 12),
            .tm_mday = 1 + (int)random_below(&random, 31),
            .tm_hour = (int)random_below(&random, 24),
            .tm_min = (int)random_below(&random, 60),
            .tm_sec = (int)random_below(&random, 60),
        };
        int scale = (int)random_below(&random, 8);
        int offset = random_below(&random, 2) ? 0 : (int)random_below(&random, 1681) - 840;
        struct subject subject;
        char type[32];

        text.size = expected.size = 0;
        predict(civil, spell_timestamp(&random, &civil, &text), scale, offset, &expected);
        if (offset != 0)
            buffer_printf(&text, "%c%02d:%02d", offset < 0 ? '-' : '+', abs(offset) / 60, abs(offset) % 60);
        if (offset != 0 && expected.data[0] != '!')
            buffer_printf(&expected, "Z%+d", offset);
        snprintf(type, sizeof type, "%s(%d)", offset ? "datetimeoffset" : "datetime2", scale);
        subject_open(&subject, type, ROUNDING);
        subject_expect(&subject, buffer_text(&text), buffer_text(&expected));
        subject_close(&subject);
    }
    buffer_free(&text);
    buffer_free(&expected);
}
