/* From an input's encoding to the UTF-8 that converters take. */
#ifndef PARBCP_FORMAT_DECODER_H
#define PARBCP_FORMAT_DECODER_H

#include "format/encoding.h"

/* No text grows by more than this factor on its way to UTF-8. */
#define DECODER_EXPANSION 4

/* Belongs to one thread. */
struct decoder {
    const struct encoding *encoding;
    iconv_t iconv;
    uint32_t *characters; /* for each byte of a single-byte page: its UTF-8, and in the top byte the size */
    struct buffer text;
};

void decoder_open(struct decoder *decoder, const struct encoding *encoding);
void decoder_close(struct decoder *decoder);

/* Replaces `text`, which is padded, by its UTF-8, which is too and lasts until the next call. Returns false,
 * leaving `text` alone, at an invalid byte. UTF-8 itself passes unchecked, since the converters check it. */
bool decoder_convert(struct decoder *decoder, struct slice *text);

/* The same for the hot path: returns the UTF-8, or at an invalid byte a slice without data. */
struct slice decoder_decode(struct decoder *decoder, struct slice text);

/* The same for one part of a long text, given in order. Returns how many of its bytes were used, which leaves
 * out a character that is not all there; 0 at an invalid byte. */
size_t decoder_convert_part(struct decoder *decoder, struct slice *part, bool first);

#endif
