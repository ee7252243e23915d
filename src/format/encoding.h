/* An input's character encoding: how its characters lie in its bytes, and the way from them to UTF-8. */
#ifndef PARBCP_FORMAT_ENCODING_H
#define PARBCP_FORMAT_ENCODING_H

#include <iconv.h>

#include "base/buffer.h"
#include "base/error.h"

enum encoding_form {
    ENCODING_UTF8,
    ENCODING_SINGLE_BYTE,
    ENCODING_LEAD_BYTES, /* a lead byte announces another, which may look like ASCII */
    ENCODING_SHIFTED,    /* mixed EBCDIC: runs of two-byte characters between shift bytes */
    ENCODING_WIDE,       /* UTF-16 and UTF-32 */
};

struct encoding {
    char name[40]; /* as iconv knows it */
    enum encoding_form form;
    uint8_t unit;     /* bytes in the smallest character */
    uint8_t low_byte; /* where in a unit its least significant byte is */
    bool open_order;  /* wide, and the name leaves the byte order to the input */
    bool keeps_ascii; /* bytes below 0x80 mean what they do in UTF-8 */
    bool ebcdic;
    uint8_t leads[32]; /* a bit for each lead byte */
};

/* `word` is a name, a Windows code page or a CCSID; NULL means UTF-8. Fails with ERROR_USAGE. */
bool encoding_find(struct encoding *encoding, const char *word, struct error *error);

/* Settles the byte order, if the name left it open. */
void encoding_set_order(struct encoding *encoding, bool big_endian);

/* Appends UTF-8 `text` in this encoding, or returns false if the encoding lacks one of its characters. */
bool encoding_append(const struct encoding *encoding, struct slice text, struct buffer *out);

/* How many bytes at the start of `bytes`, which is not empty, cannot be parted by a terminator. */
size_t encoding_step(const struct encoding *encoding, struct slice bytes);

/* Whether `byte` is a character of its own wherever it stands. */
bool encoding_stands_alone(const struct encoding *encoding, uint8_t byte);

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

/* Replaces `text` by its UTF-8, which is padded and lasts until the next call. Returns false, leaving `text`
 * alone, at an invalid byte. UTF-8 itself passes unchecked, since the converters check it. */
bool decoder_convert(struct decoder *decoder, struct slice *text);

/* The same for one part of a long text, given in order. Returns how many of its bytes were used, which leaves
 * out a character that is not all there; 0 at an invalid byte. */
size_t decoder_convert_part(struct decoder *decoder, struct slice *part, bool first);

#endif
