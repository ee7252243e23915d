/* UTF-8 checked and converted, a vector at a time.
 *
 * These read into the padding after `text`, and `out` has room for twice its size and SLICE_PADDING more.
 * They give VALUE_OK, VALUE_DAMAGED, VALUE_NOT_UTF8 or VALUE_NOT_IN_CODE_PAGE. */
#ifndef PARBCP_VALUE_UTF8_H
#define PARBCP_VALUE_UTF8_H

#include "value/code_page.h"
#include "value/family.h"
#include "value/vector.h"

/* What converters before us leave in place of a character that they lack. */
#define UTF8_SUBSTITUTE 0x1A
#define UTF8_REPLACEMENT 0xFFFD

#define UTF8_MOST_BYTES 4          /* of one character */
#define UTF8_MOST_BYTES_PER_UNIT 3 /* of text for one UTF-16 unit */

#define UTF8_FIRST_LEAD 0xC0
#define UTF8_FIRST_LEAD_OF_THREE 0xE0
#define UTF8_FIRST_LEAD_OF_FOUR 0xF0
#define UTF16_UNIT_SIZE sizeof(uint16_t)

/* Where a run stopped, always between characters and before any mark of damage. `text_end` is NULL if the
 * text proved invalid. */
struct utf8_run {
    const uint8_t *text_end;
    uint8_t *out_end;
};

/* Converts as much of the front of `text` as it can do quickly, which may be nothing. */
typedef struct utf8_run utf8_run_taker(struct slice text, uint8_t *out);

struct encoded utf8_copy(struct slice text, uint8_t *out);
struct encoded utf8_to_utf16(struct slice text, uint8_t *out);
struct encoded utf8_to_code_page(const struct code_page *page, struct slice text, uint8_t *out);

/* The size of `text` without a last character that it holds only the start of. */
size_t utf8_whole_characters(struct slice text);

/* Copies a vector of text as if it were ASCII, to units of `unit_size` bytes. Returns a bit for each byte
 * that is not ASCII or is a mark of damage. */
FAST_PATH unsigned utf8_copy_ascii(const uint8_t *text, size_t unit_size, uint8_t *out)
{
    vector bytes = vector_load(text);

    if (unit_size == 1)
        vector_store(out, bytes);
    else
        vector_store_widened(out, bytes);
    return vector_bits(bytes | (vector)(bytes == UTF8_SUBSTITUTE));
}

#endif
