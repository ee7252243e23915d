/* A block of 32 bytes is checked through bit masks. To convert it, a character is then decoded at every byte,
 * and the units of the bytes that really start one are packed together. */
#include "value/utf8_avx2.h"

#ifdef __x86_64__

#include <immintrin.h>

#define AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt")))
#define BLOCK_SIZE ((size_t)32)
#define GROUP_UNITS 8

/* The high bytes of the first surrogate of each kind. */
#define HIGH_SURROGATES 0xD8
#define LOW_SURROGATES 0xDC

typedef uint8_t block __attribute__((vector_size(BLOCK_SIZE)));

/* The two bytes of the UTF-16 unit that starts at each byte of a block. */
struct units {
    block low;
    block high;
};

/* For each choice among eight units, the shuffle that moves the chosen ones to the front: for units of one
 * byte and of two. */
static vector packings[UTF16_UNIT_SIZE][1 << GROUP_UNITS];

__attribute__((constructor)) static void compute_packings(void)
{
    for (size_t unit_size = 1; unit_size <= UTF16_UNIT_SIZE; unit_size++) {
        for (size_t chosen = 0; chosen < COUNT_OF(packings[0]); chosen++) {
            size_t count = 0;

            for (size_t byte = 0; byte < GROUP_UNITS * unit_size; byte++) {
                if (chosen >> (byte / unit_size) & 1)
                    packings[unit_size - 1][chosen][count++] = (uint8_t)byte;
            }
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

/* Of the leads of four bytes, those of planes 1 to 3, where emoji and the rarer ideographs are. */
AVX2 FAST_PATH uint64_t usual_fours(block first, block second)
{
    return block_bits((block)(first == UTF8_FIRST_LEAD_OF_FOUR) & (block)(second >= 0x90), 7);
}

/* Writes those of 32 units that have a bit in `chosen`. Each group has its eight at its front. */
AVX2 FAST_PATH uint8_t *pack(const __m128i *groups, size_t unit_size, uint64_t chosen, uint8_t *out)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < BLOCK_SIZE / GROUP_UNITS; i++) {
        uint8_t choice = (uint8_t)(chosen >> i * GROUP_UNITS);

        vector_store(out, (vector)_mm_shuffle_epi8(groups[i], (__m128i)packings[unit_size - 1][choice]));
        out += unit_size * (size_t)__builtin_popcount(choice);
    }
    return out;
}

/* A usual character of four bytes has its high surrogate at its first byte and its low one at its third. */
AVX2 FAST_PATH struct units decode(const uint8_t *text, bool has_threes, bool with_fours)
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

    if (with_fours && has_threes) {
        block is_four = (block)(first == UTF8_FIRST_LEAD_OF_FOUR);
        block from_plane_0 = ((block)_mm256_slli_epi16((__m256i)middle, 2) & 0xFC) |
                             ((block)_mm256_srli_epi16((__m256i)last, 4) & 0x03);

        low = block_select(is_four, from_plane_0 - (0x10000 >> 10), low);
        high = block_select(is_four, (block){0} + HIGH_SURROGATES, high);
    }
    if (with_fours)
        high |= (block)((first & UTF8_FIRST_LEAD) == 0x80) & LOW_SURROGATES;
    return (struct units){block_select(first, low, first), block_select(first, high, (block){0})};
}

AVX2 FAST_PATH uint8_t *write_units(struct units units, uint64_t starts, uint8_t *out)
{
    __m256i even = _mm256_unpacklo_epi8((__m256i)units.low, (__m256i)units.high);
    __m256i odd = _mm256_unpackhi_epi8((__m256i)units.low, (__m256i)units.high);
    __m128i groups[] = {_mm256_castsi256_si128(even), _mm256_castsi256_si128(odd),
                        _mm256_extracti128_si256(even, 1), _mm256_extracti128_si256(odd, 1)};

    return pack(groups, UTF16_UNIT_SIZE, starts, out);
}

/* ASCII and the page's alphabet are converted all at once, and the other `leads` are then looked up. Returns
 * NULL if the page lacks one. */
AVX2 FAST_PATH uint8_t *write_codes(const struct code_page *page, struct code_page_range alphabet,
                                    struct units units, uint64_t starts, uint64_t leads, uint8_t *out)
{
    block place = units.low - (uint8_t)alphabet.first_unit;
    block is_letter =
        (block)(units.high == (uint8_t)(alphabet.first_unit >> 8)) & (block)(place < alphabet.count);
    __m256i codes = (__m256i)block_select(is_letter, place + alphabet.first_code, units.low);
    __m128i front = _mm256_castsi256_si128(codes);
    __m128i back = _mm256_extracti128_si256(codes, 1);
    __m128i groups[] = {front, _mm_srli_si128(front, GROUP_UNITS), back, _mm_srli_si128(back, GROUP_UNITS)};
    uint8_t *end = pack(groups, 1, starts, out);

    for (uint64_t others = leads & starts & ~block_bits(is_letter, 7); others != 0; others &= others - 1) {
        size_t at = vector_first(others);
        uint16_t code = page->codes[units.high[at] << 8 | units.low[at]];

        if (code == CODE_PAGE_MISSING)
            return NULL;
        out[__builtin_popcountll(_bzhi_u64(starts, (unsigned)at))] = (uint8_t)code;
    }
    return end;
}

/* Units of one byte are the codes of `page`, or UTF-8 if it is NULL. */
AVX2 FAST_PATH struct utf8_run take_run(const struct code_page *page, struct slice text, size_t unit_size,
                                        uint8_t *out)
{
    const uint8_t *at = text.data;
    uint64_t owed = 0; /* continuation bytes of a character that the last block started */
    uint64_t last_threes = 0;
    uint64_t last_fours = 0;
    uint64_t last_high = 0;
    struct code_page_range alphabet = page ? page->alphabet : (struct code_page_range){0};

    for (size_t left = text.size;; at += BLOCK_SIZE, left -= BLOCK_SIZE) {
        block first = block_load(at);
        uint64_t beyond = UINT64_MAX << (left < BLOCK_SIZE ? left : BLOCK_SIZE);
        uint64_t high = block_bits(first, 7) & ~beyond;
        uint64_t leads = high & block_bits(first, 6);
        uint64_t threes = leads & block_bits(first, 5); /* or more */
        bool has_threes = (threes | (page ? 0 : last_threes)) != 0;
        uint64_t fours = 0;
        uint64_t stops =
            beyond |
            block_bits((block)(first == UTF8_SUBSTITUTE) | (block)((first & 0xFE) == UTF8_FIRST_LEAD), 7);

        if (has_threes) {
            fours = page ? 0 : usual_fours(first, block_load(at + 1));
            stops |= (threes & block_bits(first, 4) & ~fours) | unusual_threes(first, block_load(at + 1));
        }

        size_t size = vector_first(stops);
        uint64_t within = ~stops & (stops - 1);
        uint64_t expected = (leads & within) << 1 | (threes & within) << 2 | (fours & within) << 3 | owed;

        if ((uint32_t)expected != (high & ~leads & within))
            return (struct utf8_run){NULL, NULL};
        owed = expected >> BLOCK_SIZE;
        /* A block of ASCII amid other text is decoded too, which costs less than a branch at random. */
        if ((page || unit_size == UTF16_UNIT_SIZE) && (high | last_high) != 0) {
            struct units units = decode(at, has_threes, !page);
            uint64_t starts = within & (~expected | fours << 2 | last_fours >> (BLOCK_SIZE - 2));

            out = page ? write_codes(page, alphabet, units, starts, leads, out)
                       : write_units(units, starts, out);
            if (page && !out)
                return (struct utf8_run){NULL, NULL};
        } else {
            utf8_copy_ascii(at, unit_size, out);
            utf8_copy_ascii(at + VECTOR_SIZE, unit_size, out + VECTOR_SIZE * unit_size);
            out += size * unit_size;
        }
        last_threes = threes;
        last_fours = fours;
        last_high = high;
        if (size < BLOCK_SIZE || left == BLOCK_SIZE)
            return (struct utf8_run){owed ? NULL : at + size, out};
    }
}

AVX2 static struct utf8_run copy_run(struct slice text, uint8_t *out)
{
    return take_run(NULL, text, 1, out);
}

AVX2 static struct utf8_run widen_run(struct slice text, uint8_t *out)
{
    return take_run(NULL, text, UTF16_UNIT_SIZE, out);
}

AVX2 __attribute__((nonnull(1))) static struct utf8_run narrow_run(const struct code_page *page,
                                                                   struct slice text, uint8_t *out)
{
    struct utf8_run run = take_run(page, text, 1, out);

    return run.text_end ? run : (struct utf8_run){text.data, out};
}

static bool is_supported(void)
{
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
}

#endif

utf8_run_taker *utf8_avx2_run_taker(size_t unit_size)
{
#ifdef __x86_64__
    if (is_supported())
        return unit_size == 1 ? copy_run : widen_run;
#endif
    (void)unit_size;
    return NULL;
}

struct utf8_run utf8_avx2_narrow(const struct code_page *page, struct slice text, uint8_t *out)
{
#ifdef __x86_64__
    if (is_supported())
        return narrow_run(page, text, out);
#endif
    (void)page;
    return (struct utf8_run){text.data, out};
}
