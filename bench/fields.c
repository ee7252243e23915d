#include "fields.h"

#include <string.h>
#include <xxhash.h>

enum {
    DB2_DECIMAL_WHOLE_DIGITS = 29,
    MAX_DIGITS = 32,
    MAX_EXPONENT = 30,
};

uint64_t field_draw(struct generator *generator, uint64_t low, uint64_t high)
{
    generator->draws++;
    return low + XXH3_64bits_withSeed(&generator->draws, sizeof generator->draws, generator->seed) %
                     (high - low + 1);
}

/* Fills with zeros to `width` digits. printf would take most of the generator's time. */
static void put_number(struct generator *generator, uint64_t value, unsigned width)
{
    char digits[MAX_DIGITS];
    size_t count = 0;

    do {
        digits[MAX_DIGITS - ++count] = (char)('0' + value % 10);
        value /= 10;
    } while (value || count < width);
    buffer_append(&generator->text, digits + MAX_DIGITS - count, count);
}

/* A `separator` of 0 is none. */
static void put_part(struct generator *generator, char separator, uint64_t value, unsigned width)
{
    if (separator)
        buffer_append_byte(&generator->text, (uint8_t)separator);
    put_number(generator, value, width);
}

static uint64_t power_of_ten(unsigned exponent)
{
    uint64_t power = 1;

    while (exponent--)
        power *= 10;
    return power;
}

static char draw_sign(struct generator *generator)
{
    return field_draw(generator, 0, 3) ? '+' : '-';
}

void field_serial(struct generator *generator, const struct field *field)
{
    put_number(generator, generator->rows / field->high + 1, 1);
}

void field_yearly_serial(struct generator *generator, const struct field *field)
{
    put_number(generator, generator->year, 4);
    put_number(generator, generator->rows + field->low, 9);
}

void field_integer(struct generator *generator, const struct field *field)
{
    put_number(generator, field_draw(generator, field->low, field->high), 1);
}

static void put_cents(struct generator *generator, const struct field *field, char sign, unsigned width)
{
    uint64_t cents = field_draw(generator, field->low, field->high);

    put_part(generator, sign, cents / 100, width);
    put_part(generator, '.', cents % 100, 2);
}

void field_cents(struct generator *generator, const struct field *field)
{
    put_cents(generator, field, 0, 1);
}

void field_db2_decimal(struct generator *generator, const struct field *field)
{
    put_cents(generator, field, draw_sign(generator), DB2_DECIMAL_WHOLE_DIGITS);
}

static void put_mantissa(struct generator *generator, const struct field *field, char sign, unsigned whole)
{
    unsigned fraction = (unsigned)field_draw(generator, field->low, field->high) - whole;

    put_part(generator, sign, field_draw(generator, power_of_ten(whole - 1), power_of_ten(whole) - 1), whole);
    put_part(generator, '.', field_draw(generator, 0, power_of_ten(fraction) - 1), fraction);
}

void field_fraction(struct generator *generator, const struct field *field)
{
    if (draw_sign(generator) == '-')
        buffer_append_byte(&generator->text, '-');
    put_mantissa(generator, field, 0, (unsigned)field_draw(generator, 1, 4));
}

void field_scientific(struct generator *generator, const struct field *field)
{
    put_mantissa(generator, field, draw_sign(generator), 1);
    buffer_append_byte(&generator->text, 'E');
    char sign = draw_sign(generator);
    put_part(generator, sign, field_draw(generator, 0, MAX_EXPONENT), 3);
}

static void put_date(struct generator *generator, const struct field *field, char separator)
{
    static const uint8_t days_in_month[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    uint64_t month = field_draw(generator, 1, 12);

    put_number(generator, generator->year + field_draw(generator, field->low, field->high), 4);
    put_part(generator, separator, month, 2);
    put_part(generator, separator, field_draw(generator, 1, days_in_month[month - 1]), 2);
}

void field_iso_date(struct generator *generator, const struct field *field)
{
    put_date(generator, field, '-');
}

void field_db2_date(struct generator *generator, const struct field *field)
{
    put_date(generator, field, 0);
}

void field_db2_timestamp(struct generator *generator, const struct field *field)
{
    put_date(generator, field, '-');
    put_part(generator, '-', field_draw(generator, 0, 23), 2);
    put_part(generator, '.', field_draw(generator, 0, 59), 2);
    put_part(generator, '.', field_draw(generator, 0, 59), 2);
    put_part(generator, '.', field_draw(generator, 0, 999999), 6);
}

static const char *draw_word(struct generator *generator, const struct field *field)
{
    size_t last = 0;

    while (field->words[last + 1])
        last++;
    return field->words[field_draw(generator, 0, last)];
}

void field_choice(struct generator *generator, const struct field *field)
{
    buffer_append_text(&generator->text, draw_word(generator, field));
}

void field_sentence(struct generator *generator, const struct field *field)
{
    size_t end = generator->text.size + field_draw(generator, field->low, field->high);

    field_choice(generator, field);
    for (;;) {
        const char *word = draw_word(generator, field);
        size_t size = strlen(word);

        if (generator->text.size + 1 + size > end)
            return;
        buffer_append_byte(&generator->text, ' ');
        buffer_append(&generator->text, word, size);
    }
}
