/* Runs of decimal digits, read a word or a vector at a time. Everything here reads into the padding. */
#ifndef PARBCP_VALUE_DIGITS_H
#define PARBCP_VALUE_DIGITS_H

#include "value/family.h"
#include "value/vector.h"

#define DIGITS_PER_WORD ((size_t)8)
#define DIGITS_IN_64_BITS 19 /* any number of so many digits fits */
#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

/* From 10^0 to 10^DIGITS_IN_64_BITS. */
extern const uint64_t digits_powers[DIGITS_IN_64_BITS + 1];

static inline bool digits_include(uint8_t byte)
{
    return byte >= '0' && byte <= '9';
}

/* Eight characters, with each digit turned into its value. */
static inline uint64_t digits_load(const uint8_t *from)
{
    return bytes_load(from, DIGITS_PER_WORD) ^ EACH_BYTE('0');
}

/* Keeps the first `count` bytes of a word, from 0 to 8, as its last. Zeros lead. */
static inline uint64_t digits_align(uint64_t word, size_t count)
{
    /* A shift could not go by all 64 bits. */
    static const uint64_t shifts[] = {0,       1ULL << 56, 1ULL << 48, 1ULL << 40, 1ULL << 32,
                                      1 << 24, 1 << 16,    1 << 8,     1};

    return word * shifts[count];
}

/* Whether every byte is from 0 to 9. */
static inline bool digits_are_valid(uint64_t word)
{
    return (((word + EACH_BYTE(0x80 - 10)) | word) & EACH_BYTE(0x80)) == 0;
}

/* Byte n becomes the number that digits n and n + 1 spell. */
static inline uint64_t digits_pair_up(uint64_t word)
{
    return word * 10 + (word >> 8);
}

/* The number that eight digits spell. */
static inline uint64_t digits_join(uint64_t word)
{
    uint64_t pairs = digits_pair_up(word) & 0x00FF00FF00FF00FF;
    uint64_t fours = (pairs * (100 << 16 | 1)) >> 16 & 0x0000FFFF0000FFFF;

    return (fours * (10000ULL << 32 | 1)) >> 32;
}

/* The number that `count` digits spell, up to DIGITS_IN_64_BITS of them. */
FAST_PATH uint64_t digits_value(const uint8_t *from, size_t count)
{
    if (count <= DIGITS_PER_WORD)
        return digits_join(digits_align(digits_load(from), count));

    size_t done = (count - 1) % DIGITS_PER_WORD + 1;
    uint64_t value = digits_join(digits_align(digits_load(from), done));

    for (; done < count; done += DIGITS_PER_WORD)
        value = value * 100000000 + digits_join(digits_load(from + done));
    return value;
}

/* A bit for each of sixteen bytes that is a digit from '0' to `last`. */
static inline unsigned digits_bits(const uint8_t *from, uint8_t last)
{
    return vector_bits(vector_between(vector_load(from), '0', last));
}

/* Takes the digits from '0' to `last` off the front of `text`. */
FAST_PATH struct slice digits_take(struct slice *text, uint8_t last)
{
    struct slice run = {text->data, 0};
    size_t found;

    do {
        const uint8_t *next = run.data + run.size;

        found = vector_first(
            ~(digits_bits(next, last) | (uint64_t)digits_bits(next + VECTOR_SIZE, last) << VECTOR_SIZE));
        run.size += found;
    } while (found == 2 * VECTOR_SIZE && run.size < text->size);
    if (run.size > text->size)
        run.size = text->size;
    *text = slice_after(*text, run.size);
    return run;
}

#endif
