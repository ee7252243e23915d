#include "value/pattern.h"

#include "value/digits.h"

#define NOON 12

/* The fields up to FIELD_SECOND_OF_DAY are numbers. */
enum field {
    FIELD_YEAR,
    FIELD_MONTH,
    FIELD_DAY,
    FIELD_HOUR,
    FIELD_MINUTE,
    FIELD_SECOND,
    FIELD_FRACTION,
    FIELD_DAY_OF_YEAR,
    FIELD_SECOND_OF_DAY,
    FIELD_MONTH_NAME,
    FIELD_MERIDIEM,
    FIELD_LITERAL,
};

#define HAS(field) (1U << FIELD_##field)
#define DATE_FIELDS (HAS(YEAR) | HAS(MONTH) | HAS(MONTH_NAME) | HAS(DAY) | HAS(DAY_OF_YEAR))

/* An element is a run of one letter. */
static const struct {
    char letter;
    uint8_t shortest, longest;
    uint8_t field;
    uint8_t digits; /* the most that it takes; 0 for the length of the run */
} runs[] = {
    {'y', 4, 4, FIELD_YEAR, 4},
    {'m', 1, 2, FIELD_MONTH, 2},
    {'m', 3, 4, FIELD_MONTH_NAME, 0},
    {'d', 1, 2, FIELD_DAY, 2},
    {'d', 3, 3, FIELD_DAY_OF_YEAR, 3},
    {'h', 1, 2, FIELD_HOUR, 2},
    {'s', 1, 2, FIELD_SECOND, 2},
    {'s', 5, 5, FIELD_SECOND_OF_DAY, 5},
    {'u', 1, MOMENT_FRACTION_DIGITS, FIELD_FRACTION, 0},
    {'t', 2, 2, FIELD_MERIDIEM, 0},
    {'t', 1, 1, FIELD_LITERAL, 0},
    {'z', 1, 1, FIELD_LITERAL, 0},
};

static const unsigned whole_dates[] = {
    HAS(YEAR) | HAS(MONTH) | HAS(DAY),
    HAS(YEAR) | HAS(MONTH_NAME) | HAS(DAY),
    HAS(YEAR) | HAS(DAY_OF_YEAR),
};

static const unsigned whole_times[] = {
    HAS(HOUR),
    HAS(HOUR) | HAS(MINUTE),
    HAS(HOUR) | HAS(MINUTE) | HAS(SECOND),
    HAS(HOUR) | HAS(MINUTE) | HAS(SECOND) | HAS(FRACTION),
    HAS(SECOND_OF_DAY),
    HAS(SECOND_OF_DAY) | HAS(FRACTION),
};

static char lower_letter(char character)
{
    char lower = (char)(character | ('a' - 'A'));

    return (char)(lower >= 'a' && lower <= 'z' ? lower : '\0');
}

/* Reads one element and returns its length in `format`, or 0 if there is no such element. */
static size_t compile_element(const char *format, struct pattern_element *element)
{
    char letter = lower_letter(format[0]);
    size_t length = 1;

    *element = (struct pattern_element){FIELD_LITERAL, (uint8_t)format[0], 0, 0};
    if (!letter)
        return format[0] == ' ' ? strspn(format, " ") : 1;
    while (lower_letter(format[length]) == letter)
        length++;
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        if (runs[i].letter == letter && length >= runs[i].shortest && length <= runs[i].longest) {
            element->field = runs[i].field;
            element->least_digits = (uint8_t)length;
            element->most_digits = runs[i].digits ? runs[i].digits : (uint8_t)length;
            return length;
        }
    }
    return 0;
}

static const char *compile_elements(struct pattern *pattern, const char *format)
{
    enum field previous = FIELD_LITERAL;

    while (*format) {
        if (pattern->count == PATTERN_MOST_ELEMENTS)
            return "it is too long";

        struct pattern_element *element = &pattern->elements[pattern->count++];
        size_t length = compile_element(format, element);

        if (length == 0 && lower_letter(*format) == 'y')
            return "the year must be YYYY, since a century is never guessed";
        if (length == 0)
            return "the elements are YYYY, M, MM, MMM, D, DD, DDD, H, HH, S, SS, SSSSS, 1 to 12 U, and TT";
        format += length;
        if (element->field == FIELD_LITERAL)
            continue;
        if (element->field == FIELD_MONTH && previous == FIELD_HOUR)
            element->field = FIELD_MINUTE;
        if (pattern->fields & 1U << element->field)
            return "an element comes twice (MM is the minute only straight after the hour)";
        if (element->field == FIELD_YEAR)
            pattern->year_first = !(pattern->fields & DATE_FIELDS);
        if (element->field == FIELD_DAY)
            pattern->day_first = !(pattern->fields & HAS(MONTH));
        if (element->field > FIELD_FRACTION || pattern->fields >> element->field != 0)
            pattern->in_iso_order = false;
        pattern->fields |= 1U << element->field;
        previous = element->field;
    }
    return NULL;
}

static bool is_number(const struct pattern *pattern, unsigned index)
{
    return index < pattern->count && pattern->elements[index].field <= FIELD_SECOND_OF_DAY;
}

/* A number that stands alone may lack its leading zero. Numbers that touch need their full width. */
static const char *settle_widths(struct pattern *pattern)
{
    for (unsigned i = 0; i < pattern->count; i++) {
        struct pattern_element *element = &pattern->elements[i];

        if (!is_number(pattern, i) || element->field == FIELD_YEAR)
            continue;
        if (element->field == FIELD_FRACTION && !is_number(pattern, i + 1))
            element->most_digits = UINT8_MAX;
        else if (!is_number(pattern, i - 1) && !is_number(pattern, i + 1))
            element->least_digits = 1;
        else if (element->least_digits < element->most_digits)
            return "M, D, H and S need a separator from the numbers beside them";
    }
    return NULL;
}

static bool is_among(unsigned fields, const unsigned *choices, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (fields == choices[i])
            return true;
    }
    return false;
}

const char *pattern_compile(struct pattern *pattern, enum pattern_kind kind, const char *format)
{
    *pattern = (struct pattern){.in_iso_order = true};

    const char *problem = compile_elements(pattern, format);
    unsigned date = pattern->fields & DATE_FIELDS;
    unsigned time = pattern->fields & ~DATE_FIELDS;

    if (problem)
        return problem;
    if (kind == PATTERN_TIME ? date : kind == PATTERN_DATE && time)
        return "only --timestamp-format takes both a date and a time";
    if (kind != PATTERN_TIME && !is_among(date, whole_dates, COUNT_OF(whole_dates)))
        return "it needs a year, a month and a day";
    if (time & HAS(HOUR))
        time &= ~HAS(MERIDIEM);
    if ((kind == PATTERN_TIME || time) && !is_among(time, whole_times, COUNT_OF(whole_times)))
        return "its time needs the hour, and then each smaller part down to the last";
    return settle_widths(pattern);
}

bool pattern_contradicts(const struct pattern *left, const struct pattern *right)
{
    return (left->fields & right->fields & HAS(MONTH)) && left->year_first == right->year_first &&
           left->day_first != right->day_first;
}

bool pattern_agrees_with_iso(const struct pattern *pattern)
{
    const struct pattern_element *first = pattern->elements;

    if (pattern->count == 0 || pattern->in_iso_order)
        return true;
    /* A day or a month that stands alone in front can never match the four digits of a year. */
    return (first->field == FIELD_DAY || first->field == FIELD_MONTH) && first[1].field == FIELD_LITERAL &&
           !digits_include(first[1].literal);
}

bool pattern_take_number(struct slice *text, size_t least_digits, size_t most_digits, unsigned *number)
{
    unsigned value = 0;
    size_t size = 0;

    for (; size < most_digits && size < text->size && digits_include(text->data[size]); size++)
        value = value * 10 + (text->data[size] - '0');
    if (size < least_digits)
        return false;
    *number = value;
    *text = slice_after(*text, size);
    return true;
}

bool pattern_take_fraction(struct slice *text, size_t most_digits, uint64_t *picoseconds)
{
    struct slice window = {text->data, text->size < most_digits ? text->size : most_digits};
    struct slice digits = digits_take(&window, '9');
    size_t kept = digits.size < MOMENT_FRACTION_DIGITS ? digits.size : MOMENT_FRACTION_DIGITS;
    struct slice surplus = slice_after(digits, kept);

    /* Any digit past the twelfth only has to keep the value from looking exact. */
    digits_take(&surplus, '0');
    *picoseconds =
        digits_value(digits.data, kept) * digits_powers[MOMENT_FRACTION_DIGITS - kept] | (surplus.size > 0);
    *text = slice_after(*text, digits.size);
    return digits.size > 0;
}

bool pattern_take_meridiem(struct slice *text, unsigned *hour)
{
    if (*hour > NOON)
        return false;
    if (value_take_word(text, "am"))
        *hour %= NOON;
    else if (*hour > 0 && value_take_word(text, "pm"))
        *hour = *hour % NOON + NOON;
    else
        return false;
    return true;
}

static bool take_month_name(struct slice *text, unsigned *month)
{
    static const char names[MONTHS_PER_YEAR][2][8] = {
        {"jan", "uary"},   {"feb", "ruary"}, {"mar", "ch"},    {"apr", "il"},
        {"may", ""},       {"jun", "e"},     {"jul", "y"},     {"aug", "ust"},
        {"sep", "tember"}, {"oct", "ober"},  {"nov", "ember"}, {"dec", "ember"},
    };

    for (unsigned i = 0; i < MONTHS_PER_YEAR; i++) {
        if (value_take_word(text, names[i][0])) {
            if (!value_take_word(text, names[i][1]) && strcmp(names[i][0], "sep") == 0)
                value_take_word(text, "t");
            *month = i + 1;
            return true;
        }
    }
    return false;
}

/* What the elements have read so far. */
struct reading {
    unsigned numbers[FIELD_SECOND_OF_DAY + 1];
    uint64_t picoseconds;
    struct slice meridiem; /* applied last, since it may come before the hour */
    unsigned fields;
};

static bool take_element(struct pattern_element element, struct slice *text, struct reading *reading)
{
    switch (element.field) {
    case FIELD_LITERAL:
        if (!value_take_byte(text, element.literal))
            return false;
        if (element.literal == ' ')
            *text = value_skip_blanks(*text);
        return true;
    case FIELD_FRACTION:
        return pattern_take_fraction(text, element.most_digits, &reading->picoseconds);
    case FIELD_MONTH_NAME:
        return take_month_name(text, &reading->numbers[FIELD_MONTH]);
    case FIELD_MERIDIEM:
        reading->meridiem = *text;
        return value_take_word(text, "am") || value_take_word(text, "pm");
    default:
        return pattern_take_number(text, element.least_digits, element.most_digits,
                                   &reading->numbers[element.field]);
    }
}

/* A value may stop before its time, its seconds or its fraction. */
static bool may_stop(const struct pattern *pattern, unsigned fields_read)
{
    unsigned missing = pattern->fields & ~fields_read;

    if (missing == 0)
        return false;
    return (fields_read != 0 && fields_read == (pattern->fields & DATE_FIELDS)) ||
           (missing & ~(HAS(SECOND) | HAS(FRACTION))) == 0;
}

/* A day past the end of the year is left as a day of December that does not exist. */
static void set_day_of_year(struct moment *moment, unsigned day)
{
    uint32_t new_year = 0;
    uint32_t start;

    moment->month = 1;
    moment->day = day;
    moment_count_days(moment->year, 1, 1, &new_year);
    while (moment_count_days(moment->year, moment->month + 1, 1, &start) && day > start - new_year) {
        moment->month++;
        moment->day = day - (start - new_year);
    }
}

static void set_moment(struct moment *moment, const struct reading *reading)
{
    const unsigned *numbers = reading->numbers;

    if (reading->fields & DATE_FIELDS) {
        moment->year = numbers[FIELD_YEAR];
        moment->month = numbers[FIELD_MONTH];
        moment->day = numbers[FIELD_DAY];
    }
    if (reading->fields & HAS(DAY_OF_YEAR))
        set_day_of_year(moment, numbers[FIELD_DAY_OF_YEAR]);
    moment->hour = numbers[FIELD_HOUR] + numbers[FIELD_SECOND_OF_DAY] / SECONDS_PER_HOUR;
    moment->minute =
        numbers[FIELD_MINUTE] + numbers[FIELD_SECOND_OF_DAY] / SECONDS_PER_MINUTE % MINUTES_PER_HOUR;
    moment->second = numbers[FIELD_SECOND] + numbers[FIELD_SECOND_OF_DAY] % SECONDS_PER_MINUTE;
    moment->picoseconds = reading->picoseconds;
}

bool pattern_take_elements(const struct pattern *pattern, struct slice *text, struct moment *moment)
{
    struct reading reading = {0};
    struct slice rest = *text;

    for (unsigned i = 0; i < pattern->count; i++) {
        struct pattern_element element = pattern->elements[i];

        if (rest.size == 0 && element.field == FIELD_LITERAL && may_stop(pattern, reading.fields))
            break;
        if (!take_element(element, &rest, &reading))
            return false;
        if (element.field != FIELD_LITERAL)
            reading.fields |= 1U << element.field;
    }
    if (reading.meridiem.data && !pattern_take_meridiem(&reading.meridiem, &reading.numbers[FIELD_HOUR]))
        return false;
    set_moment(moment, &reading);
    *text = rest;
    return true;
}
