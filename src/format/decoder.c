#include "format/decoder.h"

#include <errno.h>
#include <limits.h>

#include "base/bytes.h"
#include "base/memory.h"
#include "base/text.h"

#define SIZE_SHIFT (CHAR_BIT * ENCODING_LONGEST_BYTE)

void decoder_open(struct decoder *decoder, const struct encoding *encoding)
{
    *decoder = (struct decoder){.encoding = encoding};
    if (encoding->form == ENCODING_UTF8)
        return;
    /* encoding_find opened the same conversion, so only memory can be lacking. */
    iconv_t converter = iconv_open("UTF-8", encoding->name);
    decoder->iconv = memory_check(encoding_iconv_is_open(converter) ? converter : NULL);
    if (encoding->form != ENCODING_SINGLE_BYTE)
        return;
    decoder->characters = memory_zeroed(UINT8_MAX + 1, sizeof *decoder->characters);
    for (unsigned code = 0; code <= UINT8_MAX; code++) {
        uint8_t byte = (uint8_t)code;
        uint8_t out[ENCODING_LONGEST_BYTE];
        ptrdiff_t size = encoding_iconv(converter, (struct slice){&byte, 1}, out, sizeof out);

        if (size > 0)
            decoder->characters[code] = (uint32_t)bytes_load(out, (size_t)size) | (uint32_t)size
                                                                                      << SIZE_SHIFT;
    }
}

void decoder_close(struct decoder *decoder)
{
    if (decoder->iconv)
        iconv_close(decoder->iconv);
    free(decoder->characters);
    buffer_free(&decoder->text);
}

static ptrdiff_t convert_by_table(const uint32_t *characters, struct slice text, uint8_t *out)
{
    uint8_t *end = out;
    bool valid = true;

    for (size_t i = 0; i < text.size; i++) {
        uint32_t character = characters[text.data[i]];

        bytes_store(end, character, sizeof character);
        end += character >> SIZE_SHIFT;
        valid &= character != 0;
    }
    return valid ? end - out : -1;
}

/* Most fields are ASCII, and a call of iconv costs more than converting one. Returns -1 for other text. */
static ptrdiff_t convert_ascii_utf16(struct slice text, unsigned low_byte, uint8_t *out)
{
    const uint64_t each_unit = UINT64_MAX / UINT16_MAX;
    const uint64_t ascii_bits = each_unit * INT8_MAX << CHAR_BIT * low_byte;
    uint64_t seen = 0;

    for (size_t at = 0; at < text.size; at += sizeof seen) {
        uint64_t units = bytes_load(text.data + at, sizeof units);

        if (text.size - at < sizeof units)
            units &= ((uint64_t)1 << CHAR_BIT * (text.size - at)) - 1;
        seen |= units;
        units >>= CHAR_BIT * low_byte;
        units = (units | units >> 8) & UINT64_C(0x0000FFFF0000FFFF);
        bytes_store(out + at / 2, units | units >> 16, sizeof(uint32_t));
    }
    return (seen & ~ascii_bits) == 0 && text.size % 2 == 0 ? (ptrdiff_t)(text.size / 2) : -1;
}

struct slice decoder_decode(struct decoder *decoder, struct slice text)
{
    const struct encoding *encoding = decoder->encoding;

    if (!decoder->iconv || (encoding->keeps_ascii && text_is_ascii(text)))
        return text;
    size_t room = text.size * DECODER_EXPANSION;
    uint8_t *out = buffer_reserve(&decoder->text, room);
    ptrdiff_t size = -1;

    if (decoder->characters)
        size = convert_by_table(decoder->characters, text, out);
    else if (encoding->unit != 2 || (size = convert_ascii_utf16(text, encoding->low_byte, out)) < 0)
        size = encoding_iconv(decoder->iconv, text, out, room);
    return size < 0 ? (struct slice){0} : (struct slice){out, (size_t)size};
}

bool decoder_convert(struct decoder *decoder, struct slice *text)
{
    struct slice decoded = decoder_decode(decoder, *text);

    if (decoded.data)
        *text = decoded;
    return decoded.data != NULL;
}

size_t decoder_convert_part(struct decoder *decoder, struct slice *part, bool first)
{
    size_t size = part->size;

    if (!decoder->iconv || decoder->characters)
        return decoder_convert(decoder, part) ? size : 0;
    size_t left = size;
    size_t room = size * DECODER_EXPANSION;
    uint8_t *out = buffer_reserve(&decoder->text, room);
    char *input = (char *)part->data;
    char *output = (char *)out;

    if (first)
        iconv(decoder->iconv, NULL, NULL, NULL, NULL);
    if (iconv(decoder->iconv, &input, &left, &output, &room) == (size_t)-1 && errno != EINVAL)
        return 0;
    *part = (struct slice){out, (size_t)((uint8_t *)output - out)};
    return size - left;
}
