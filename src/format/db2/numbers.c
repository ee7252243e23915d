#include "format/db2/numbers.h"

#include <math.h>

#include "value/print_scalar.h"

#define DIGITS_IN_PACKED_END 15
#define EBCDIC_ZONE 0xF
#define ASCII_ZONE 0x3
#define ASCII_MINUS_ZONE 0x7
#define HEX_FLOAT_BIAS 64
#define HEX_FLOAT_FRACTION_BITS 56
#define DECLET_BITS 10
#define COMBINATION_BITS 5
#define COMBINATION_INFINITY 0x1E
#define COMBINATION_LARGE_DIGIT 0x18

static bool read_packed(struct slice bytes, struct db2_decimal *decimal)
{
    size_t front = bytes.size > sizeof(uint64_t) ? bytes.size - sizeof(uint64_t) : 0;
    uint64_t high = 0;
    uint64_t low;

    if (!db2_read_packed_end(bytes.data + front, bytes.size - front, &low, &decimal->negative) ||
        (front > 0 && !db2_join_nibbles(db2_load_big(bytes.data, front), &high)))
        return false;
    decimal->magnitude = (uint128)high * digits_powers[DIGITS_IN_PACKED_END] + low;
    return true;
}

/* The last byte's zone is the sign. Db2 for Linux and Windows keeps ASCII's zone in the others. */
static bool read_zoned(const struct db2_field *field, struct slice bytes, struct db2_decimal *decimal)
{
    unsigned sign = bytes.data[bytes.size - 1] >> 4;
    bool ascii = !field->encoding.ebcdic;

    for (size_t i = 0; i < bytes.size; i++) {
        unsigned zone = bytes.data[i] >> 4;
        unsigned digit = bytes.data[i] & 0xF;

        if (digit > 9 || (i + 1 < bytes.size && zone != EBCDIC_ZONE && !(ascii && zone == ASCII_ZONE)))
            return false;
        decimal->magnitude = decimal->magnitude * 10 + digit;
    }
    decimal->negative = DB2_MINUS_SIGNS >> sign & 1 || sign == ASCII_MINUS_ZONE;
    return sign >= DB2_LEAST_SIGN || (ascii && (sign == ASCII_ZONE || sign == ASCII_MINUS_ZONE));
}

/* Three digits in ten bits, as IEEE 754 packs them. Each digit keeps its lowest bit. An 8 or a 9 needs no
 * other, and its place then holds two bits of another digit or says which digits are large. */
static unsigned read_declet(unsigned bits)
{
    const unsigned large = 4;
    unsigned first = bits >> 8 & 3;
    unsigned second = bits >> 5 & 3;
    unsigned third = bits >> 1 & 3;
    const unsigned halves[][3] = {
        {first, second, large}, {first, large, second}, {large, second, first}, {large, large, first},
        {large, first, large},  {first, large, large},  {large, large, large},  {first, second, third},
    };
    const unsigned *half = halves[!(bits & 8) ? COUNT_OF(halves) - 1 : third < 3 ? third : 3 + second];

    return (half[0] * 2 + (bits >> 7 & 1)) * 100 + (half[1] * 2 + (bits >> 4 & 1)) * 10 + half[2] * 2 +
           (bits & 1);
}

static bool read_decfloat(const struct db2_field *field, struct slice bytes, struct db2_decimal *decimal)
{
    static const struct {
        unsigned declets;
        unsigned exponent_bits;
        int bias;
    } forms[] = {{5, 8, 398}, {11, 12, 6176}};
    bool is_long = bytes.size == sizeof(uint128);
    unsigned coefficient_bits = forms[is_long].declets * DECLET_BITS;
    unsigned exponent_bits = forms[is_long].exponent_bits;
    uint128 bits = 0;

    if (!is_long && bytes.size != sizeof(uint64_t))
        return false;
    for (size_t i = 0; i < bytes.size; i++)
        bits = bits << 8 | bytes.data[field->big_endian ? i : bytes.size - 1 - i];

    unsigned top = (unsigned)(bits >> coefficient_bits);
    unsigned combination = top >> exponent_bits & ((1 << COMBINATION_BITS) - 1);
    bool large = combination >= COMBINATION_LARGE_DIGIT;
    unsigned exponent =
        (combination >> (large ? 1 : 3) & 3) << exponent_bits | (top & ((1U << exponent_bits) - 1));

    decimal->negative = top >> (exponent_bits + COMBINATION_BITS);
    decimal->exponent = (int)exponent - forms[is_long].bias;
    decimal->magnitude = large ? 8 + (combination & 1) : combination & 7;
    if (combination >= COMBINATION_INFINITY)
        decimal->special = combination == COMBINATION_INFINITY ? "Infinity" : "NaN";
    for (unsigned shift = coefficient_bits; shift > 0;) {
        shift -= DECLET_BITS;
        decimal->magnitude =
            decimal->magnitude * 1000 + read_declet((unsigned)(bits >> shift) & ((1 << DECLET_BITS) - 1));
    }
    return true;
}

bool db2_read_decimal(const struct db2_field *field, struct slice bytes, struct db2_decimal *decimal)
{
    *decimal = (struct db2_decimal){.exponent = field->scale > 0 ? -field->scale : 0};
    if (field->type == DB2_PACKED)
        return read_packed(bytes, decimal);
    if (field->type == DB2_ZONED)
        return read_zoned(field, bytes, decimal);
    if (field->type == DB2_DECFLOAT)
        return read_decfloat(field, bytes, decimal);

    int64_t integer = db2_read_integer(bytes, field->big_endian);
    decimal->negative = integer < 0;
    decimal->magnitude = integer < 0 ? -(uint64_t)integer : (uint64_t)integer;
    return true;
}

static bool is_binary_float(const struct db2_field *field)
{
    return field->type == DB2_FLOAT || field->type == DB2_HEX_FLOAT;
}

bool db2_number_is_sound(const struct db2_field *field, struct slice bytes)
{
    struct db2_decimal decimal;

    return is_binary_float(field) || db2_read_decimal(field, bytes, &decimal);
}

double db2_read_hex_float(struct slice bytes)
{
    uint64_t bits = db2_load_big(bytes.data, bytes.size) << 8 * (sizeof bits - bytes.size);
    int exponent = (int)(bits >> HEX_FLOAT_FRACTION_BITS & INT8_MAX) - HEX_FLOAT_BIAS;
    int64_t fraction = (int64_t)(bits & ((UINT64_C(1) << HEX_FLOAT_FRACTION_BITS) - 1));
    double magnitude = ldexp((double)fraction, 4 * exponent - HEX_FLOAT_FRACTION_BITS);

    return (int64_t)bits < 0 ? -magnitude : magnitude;
}

static void spell_decimal(const struct db2_decimal *decimal, uint8_t point, struct buffer *out)
{
    const uint64_t half = digits_powers[DIGITS_IN_64_BITS];
    bool plain = decimal->exponent <= 0 && decimal->exponent > -EXACT_MOST_DIGITS;
    size_t fraction = plain ? (size_t)-decimal->exponent : 0;
    uint8_t digits[EXACT_MOST_DIGITS];
    size_t first = 0;

    if (decimal->negative && (decimal->special || decimal->magnitude > 0))
        buffer_append_byte(out, '-');
    if (decimal->special) {
        buffer_append_text(out, decimal->special);
        return;
    }
    print_digits((uint64_t)(decimal->magnitude % half), DIGITS_IN_64_BITS,
                 print_digits((uint64_t)(decimal->magnitude / half), DIGITS_IN_64_BITS, digits));
    while (first + fraction + 1 < sizeof digits && digits[first] == '0')
        first++;
    buffer_append(out, digits + first, sizeof digits - fraction - first);
    if (fraction > 0) {
        buffer_append_byte(out, point);
        buffer_append(out, digits + sizeof digits - fraction, fraction);
    }
    if (!plain)
        buffer_printf(out, "E%+d", decimal->exponent);
}

static void spell_float(double wide, bool is_real, uint8_t point, struct buffer *out)
{
    float narrow = (float)wide;
    struct column column = {.type = is_real ? SQL_REAL : SQL_FLOAT};
    struct slice bytes = is_real ? (struct slice){(const uint8_t *)&narrow, sizeof narrow}
                                 : (struct slice){(const uint8_t *)&wide, sizeof wide};
    uint8_t *start = buffer_reserve(out, PRINT_MOST_BYTES);
    uint8_t *end = print_floating(&column, bytes, start);

    if (!end) {
        buffer_append_text(out, isnan(wide) ? "NaN" : wide < 0 ? "-Infinity" : "Infinity");
        return;
    }
    uint8_t *dot = memchr(start, '.', (size_t)(end - start));
    if (dot)
        *dot = point;
    out->size += (size_t)(end - start);
}

bool db2_number_spell(const struct db2_field *field, struct slice bytes, uint8_t point, struct buffer *out)
{
    struct db2_decimal decimal;

    if (field->type == DB2_FLOAT)
        spell_float(db2_read_float(bytes, field->big_endian), bytes.size == sizeof(float), point, out);
    else if (field->type == DB2_HEX_FLOAT)
        spell_float(db2_read_hex_float(bytes), false, point, out);
    else if (db2_read_decimal(field, bytes, &decimal))
        spell_decimal(&decimal, point, out);
    else
        return false;
    return true;
}
