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
        vector_store_units(out, bytes, (vector){0});
    return vector_bits(bytes | (vector)(bytes == UTF8_SUBSTITUTE));
}

#endif
