/* A block of 32 bytes is checked through bit masks. For UTF-16, a character is then decoded at every byte,
 * and the units of the bytes that really start one are packed together. */
#include "value/utf8_avx2.h"

#ifdef __x86_64__

#include <immintrin.h>

#define AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt")))
#define BLOCK_SIZE ((size_t)32)
#define GROUP_UNITS 8

typedef uint8_t block __attribute__((vector_size(BLOCK_SIZE)));

/* For each choice among eight units, the shuffle that moves the chosen ones to the front. */
static vector packings[1 << GROUP_UNITS];

__attribute__((constructor)) static void compute_packings(void)
{
    for (size_t chosen = 0; chosen < COUNT_OF(packings); chosen++) {
        size_t count = 0;

        for (size_t byte = 0; byte < VECTOR_SIZE; byte++) {
            if (chosen >> (byte / UTF16_UNIT_SIZE) & 1)
                packings[chosen][count++] = (uint8_t)byte;
        }
    }
}

AVX2 FAST_PATH block block_load(const uint8_t *from)
{
    return (block)_mm256_loadu_si256((const __m256i *)from);
}

/* Bit n is bit `index` of byte n. */
AVX2 FAST_PATH uint64_t block_bits(block bytes, int index)
{
    return (uint32_t)_mm256_movemask_epi8(_mm256_slli_epi16((__m256i)bytes, 7 - index));
}

/* Each byte of `chosen` where `condition` has its high bit set. */
AVX2 FAST_PATH block block_select(block condition, block chosen, block otherwise)
{
    return (block)_mm256_blendv_epi8((__m256i)otherwise, (__m256i)chosen, (__m256i)condition);
}

/* The starts of overlong forms of three bytes, of surrogates, and of the last few units, U+FFFD among them.
 */
AVX2 FAST_PATH uint64_t unusual_threes(block first, block second)
{
    uint64_t high_second = block_bits(second, 5);

    return (block_bits((block)(first == 0xE0), 7) & ~high_second) |
           (block_bits((block)(first == 0xED), 7) & high_second) |
           block_bits((block)(first == 0xEF) & (block)(second == 0xBF), 7);
}

AVX2 FAST_PATH uint8_t *pack_group(__m128i units, uint8_t chosen, uint8_t *out)
{
    vector_store(out, (vector)_mm_shuffle_epi8(units, (__m128i)packings[chosen]));
    return out + UTF16_UNIT_SIZE * (size_t)__builtin_popcount(chosen);
}

AVX2 FAST_PATH uint8_t *write_units(const uint8_t *text, bool has_threes, uint64_t starts, uint8_t *out)
{
    block first = block_load(text);
    block middle = first;
    block last = block_load(text + 1);
    block top = {0};

    if (has_threes) {
        block is_three = (block)(first >= UTF8_FIRST_LEAD_OF_THREE);

        middle = block_select(is_three, last, middle);
        last = block_select(is_three, block_load(text + 2), last);
        top = is_three & (block)_mm256_slli_epi16((__m256i)(first & 0x0F), 4);
    }

    block low = ((block)_mm256_slli_epi16((__m256i)middle, 6) & 0xC0) | (last & 0x3F);
    block high = ((block)_mm256_srli_epi16((__m256i)middle, 2) & 0x0F) | top;

    low = block_select(first, low, first);
    high = block_select(first, high, (block){0});

    __m256i even_groups = _mm256_unpacklo_epi8((__m256i)low, (__m256i)high);
    __m256i odd_groups = _mm256_unpackhi_epi8((__m256i)low, (__m256i)high);

    out = pack_group(_mm256_castsi256_si128(even_groups), (uint8_t)starts, out);
    out = pack_group(_mm256_castsi256_si128(odd_groups), (uint8_t)(starts >> GROUP_UNITS), out);
    out = pack_group(_mm256_extracti128_si256(even_groups, 1), (uint8_t)(starts >> 2 * GROUP_UNITS), out);
    return pack_group(_mm256_extracti128_si256(odd_groups, 1), (uint8_t)(starts >> 3 * GROUP_UNITS), out);
}

AVX2 FAST_PATH struct utf8_run take_run(struct slice text, size_t unit_size, uint8_t *out)
{
    const uint8_t *at = text.data;
    uint64_t owed = 0; /* continuation bytes of a character that the last block started */

    for (size_t left = text.size;; at += BLOCK_SIZE, left -= BLOCK_SIZE) {
        block first = block_load(at);
        uint64_t beyond = UINT64_MAX << (left < BLOCK_SIZE ? left : BLOCK_SIZE);
        uint64_t high = block_bits(first, 7) & ~beyond;
        uint64_t leads = high & block_bits(first, 6);
        uint64_t threes = leads & block_bits(first, 5);
        uint64_t stops =
            beyond |
            block_bits((block)(first == UTF8_SUBSTITUTE) | (block)((first & 0xFE) == UTF8_FIRST_LEAD), 7);

        if (threes != 0)
            stops |= (threes & block_bits(first, 4)) | unusual_threes(first, block_load(at + 1));

        size_t size = vector_first(stops);
        uint64_t within = ~stops & (stops - 1);
        uint64_t expected = (leads & within) << 1 | (threes & within) << 2 | owed;

        if ((uint32_t)expected != (high & ~leads & within))
            return (struct utf8_run){NULL, NULL};
        owed = expected >> BLOCK_SIZE;
        if (unit_size == UTF16_UNIT_SIZE && high != 0) {
            out = write_units(at, threes != 0, within & ~expected, out);
        } else {
            utf8_copy_ascii(at, unit_size, out);
            utf8_copy_ascii(at + VECTOR_SIZE, unit_size, out + VECTOR_SIZE * unit_size);
            out += size * unit_size;
        }
        if (size < BLOCK_SIZE || left == BLOCK_SIZE)
            return (struct utf8_run){owed ? NULL : at + size, out};
    }
}

AVX2 static struct utf8_run copy_run(struct slice text, uint8_t *out)
{
    return take_run(text, 1, out);
}

AVX2 static struct utf8_run widen_run(struct slice text, uint8_t *out)
{
    return take_run(text, UTF16_UNIT_SIZE, out);
}

#endif

utf8_run_taker *utf8_avx2_run_taker(size_t unit_size)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"))
        return unit_size == 1 ? copy_run : widen_run;
#endif
    (void)unit_size;
    return NULL;
}
