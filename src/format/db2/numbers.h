/* The binary numbers of Db2 and of the mainframe. All of these read into the padding after a value. */
#ifndef PARBCP_FORMAT_DB2_NUMBERS_H
#define PARBCP_FORMAT_DB2_NUMBERS_H

#include "format/db2/field.h"
#include "value/digits.h"
#include "value/exact.h"

#define DB2_LONGEST_PACKED 16
#define DB2_SHORT_DECFLOAT_DIGITS 16
#define DB2_LONG_DECFLOAT_DIGITS 34
#define DB2_LONGEST_SPELLING 42
#define DB2_LEAST_SIGN 0xA
#define DB2_MINUS_SIGNS (1 << 0xB | 1 << 0xD)

/* magnitude * 10^exponent */
struct db2_decimal {
    uint128 magnitude;
    int exponent;
    bool negative;
    const char *special; /* "Infinity" or "NaN", in place of a magnitude */
};

/* Whether the bytes are a number of the field's type. */
bool db2_number_is_sound(const struct db2_field *field, struct slice bytes);

/* For the types other than the two binary floats. Returns false if the bytes are not sound. */
bool db2_read_decimal(const struct db2_field *field, struct slice bytes, struct db2_decimal *decimal);

/* The 56 bits of a long hex float are rounded to the nearest double. */
double db2_read_hex_float(struct slice bytes);

/* Appends any number, so that reading the text gives the same value. Returns false if it is not sound. */
bool db2_number_spell(const struct db2_field *field, struct slice bytes, uint8_t point, struct buffer *out);

FAST_PATH int64_t db2_read_integer(struct slice bytes, bool big_endian)
{
    uint64_t word = bytes_load(bytes.data, sizeof word);
    size_t spare = 8 * (sizeof word - bytes.size);

    return (int64_t)(big_endian ? __builtin_bswap64(word) : word << spare) >> spare;
}

FAST_PATH double db2_read_float(struct slice bytes, bool big_endian)
{
    uint64_t bits = (uint64_t)db2_read_integer(bytes, big_endian);
    double wide;
    float narrow;

    memcpy(&wide, &bits, sizeof wide);
    memcpy(&narrow, &bits, sizeof narrow);
    return bytes.size == sizeof narrow ? narrow : wide;
}

/* The number that sixteen nibbles spell, or false if one is above 9. */
FAST_PATH bool db2_join_nibbles(uint64_t nibbles, uint64_t *number)
{
    uint64_t pairs = nibbles - (nibbles >> 4 & EACH_BYTE(0x0F)) * (0x10 - 10);
    uint64_t fours = pairs - (pairs >> 8 & UINT64_C(0x00FF00FF00FF00FF)) * (0x100 - 100);
    uint64_t eights = fours - (fours >> 16 & UINT64_C(0x0000FFFF0000FFFF)) * (0x10000 - 10000);

    *number = eights - (eights >> 32) * (UINT64_C(0x100000000) - WORD_POWER);
    return (nibbles & (nibbles << 1 | nibbles << 2) & EACH_BYTE(0x88)) == 0;
}

/* Up to eight bytes at the end of a packed decimal: 15 digits and the sign. */
FAST_PATH bool db2_read_packed_end(const uint8_t *from, size_t size, uint64_t *magnitude, bool *negative)
{
    uint64_t nibbles = db2_load_big(from, size);
    unsigned sign = nibbles & 0xF;

    *negative = DB2_MINUS_SIGNS >> sign & 1;
    return db2_join_nibbles(nibbles >> 4, magnitude) && sign >= DB2_LEAST_SIGN;
}

#endif
