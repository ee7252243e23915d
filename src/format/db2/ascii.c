#include "format/db2/ascii.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#define NOT_ASCII 0x80
#define ROW_SIZE 16
#define FIRST_PRINTABLE 0x40

static void translate_portably(const struct ascii_table *table, struct slice text, uint8_t *out)
{
    for (size_t i = 0; i < text.size; i++)
        out[i] = table->bytes[text.data[i]];
}

#ifdef __x86_64__
/* A shuffle looks up one row of the table, and gives 0 for an index with its high bit set. Control characters
 * are left out, which spares four rows. */
__attribute__((target("avx2"))) static void translate_avx2(const struct ascii_table *table, struct slice text,
                                                           uint8_t *out)
{
    const __m256i beyond_row = _mm256_set1_epi8(NOT_ASCII - ROW_SIZE);

    for (size_t at = 0; at < text.size; at += sizeof(__m256i)) {
        __m256i index = _mm256_sub_epi8(_mm256_loadu_si256((const void *)(text.data + at)),
                                        _mm256_set1_epi8(FIRST_PRINTABLE));
        __m256i ascii = _mm256_setzero_si256();

#pragma GCC unroll 12
        for (size_t row = FIRST_PRINTABLE; row <= UINT8_MAX; row += ROW_SIZE) {
            __m256i bytes = _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)(table->bytes + row)));

            ascii = _mm256_or_si256(ascii, _mm256_shuffle_epi8(bytes, _mm256_adds_epu8(index, beyond_row)));
            index = _mm256_sub_epi8(index, _mm256_set1_epi8(ROW_SIZE));
        }
        __m256i missing = _mm256_cmpeq_epi8(ascii, _mm256_setzero_si256());
        _mm256_storeu_si256((void *)(out + at),
                            _mm256_blendv_epi8(ascii, _mm256_set1_epi8((char)NOT_ASCII), missing));
    }
}

__attribute__((target("avx512bw,avx512vbmi"))) static void translate_avx512(const struct ascii_table *table,
                                                                            struct slice text, uint8_t *out)
{
    const uint8_t *bytes = table->bytes;
    const size_t step = sizeof(__m512i);

    for (size_t at = 0; at < text.size; at += step) {
        __m512i index = _mm512_loadu_si512(text.data + at);
        __m512i low =
            _mm512_permutex2var_epi8(_mm512_loadu_si512(bytes), index, _mm512_loadu_si512(bytes + step));
        __m512i high = _mm512_permutex2var_epi8(_mm512_loadu_si512(bytes + 2 * step), index,
                                                _mm512_loadu_si512(bytes + 3 * step));

        _mm512_storeu_si512(out + at, _mm512_mask_blend_epi8(_mm512_movepi8_mask(index), low, high));
    }
}
#endif

void ascii_list_translators(ascii_translator *translators[ASCII_MOST_TRANSLATORS])
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vbmi"))
        *translators++ = translate_avx512;
    if (__builtin_cpu_supports("avx2"))
        *translators++ = translate_avx2;
#endif
    *translators++ = translate_portably;
    *translators = NULL;
}

void ascii_table_fill(struct ascii_table *table, struct decoder *decoder)
{
    ascii_translator *translators[ASCII_MOST_TRANSLATORS];

    for (unsigned code = 0; code <= UINT8_MAX; code++) {
        uint8_t byte[1 + SLICE_PADDING] = {(uint8_t)code};
        struct slice character = decoder_decode(decoder, (struct slice){byte, 1});

        table->bytes[code] = character.size == 1 ? character.data[0] : NOT_ASCII;
    }
    ascii_list_translators(translators);
    table->translate = translators[0];
}
