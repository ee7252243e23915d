/* Text is taken in runs, a vector at a time. Whatever ends a run is decoded alone by libunistring. */
#include "value/utf8.h"

#include <unistr.h>

#include "value/utf8_avx2.h"

#define PIECE_SIZE KIB
#define UNITS_PER_STEP 8

/* Runs of ASCII, which any processor can take. */
FAST_PATH struct utf8_run take_ascii(struct slice text, size_t unit_size, uint8_t *out)
{
    size_t size = 0;
    unsigned others;

    for (; (others = utf8_copy_ascii(text.data + size, unit_size, out + size * unit_size)) == 0;
         size += VECTOR_SIZE) {
        if (size + VECTOR_SIZE >= text.size)
            break;
    }
    size += vector_first(others | 1U << VECTOR_SIZE);
    size = size < text.size ? size : text.size;
    return (struct utf8_run){text.data + size, out + size * unit_size};
}

static struct utf8_run copy_ascii(struct slice text, uint8_t *out)
{
    return take_ascii(text, 1, out);
}

static struct utf8_run widen_ascii(struct slice text, uint8_t *out)
{
    return take_ascii(text, UTF16_UNIT_SIZE, out);
}

/* Converts one character, and returns false if it is not valid. */
FAST_PATH bool take_character(struct slice *text, size_t unit_size, struct encoded *result)
{
    ucs4_t character;
    int size = u8_mbtoucr(&character, text->data, text->size);
    uint16_t units[2] = {0};

    if (size < 0)
        return false;
    if (character == UTF8_SUBSTITUTE || character == UTF8_REPLACEMENT)
        result->status = VALUE_DAMAGED;
    if (unit_size == UTF16_UNIT_SIZE) {
        size_t count = (size_t)u16_uctomb(units, character, COUNT_OF(units));

        bytes_store(result->end, units[0] | (uint32_t)units[1] << 16, sizeof units);
        result->end += count * UTF16_UNIT_SIZE;
    } else {
        memcpy(result->end, text->data, UTF8_MOST_BYTES);
        result->end += size;
    }
    *text = slice_after(*text, (size_t)size);
    return true;
}

FAST_PATH struct encoded convert(struct slice text, size_t unit_size, uint8_t *out)
{
    utf8_run_taker *take_run = utf8_avx2_run_taker(unit_size);
    struct encoded result = {out, VALUE_OK};

    if (!take_run)
        take_run = unit_size == 1 ? copy_ascii : widen_ascii;
    for (;;) {
        struct utf8_run run = take_run(text, result.end);

        if (!run.text_end)
            return value_fault(VALUE_NOT_UTF8);
        result.end = run.out_end;
        text = slice_after(text, (size_t)(run.text_end - text.data));
        if (text.size == 0)
            return result;
        if (!take_character(&text, unit_size, &result))
            return value_fault(VALUE_NOT_UTF8);
    }
}

struct encoded utf8_copy(struct slice text, uint8_t *out)
{
    return convert(text, 1, out);
}

struct encoded utf8_to_utf16(struct slice text, uint8_t *out)
{
    return convert(text, UTF16_UNIT_SIZE, out);
}

/* These two return NULL if the page lacks one of the characters. */
static uint8_t *write_single_bytes(const struct code_page *page, uint16_t *units, size_t count, uint8_t *out)
{
    unsigned all_codes = 0;

    memset(units + count, 0, UNITS_PER_STEP * sizeof *units);
    for (size_t step = 0; step < count; step += UNITS_PER_STEP) {
#pragma GCC unroll 8
        for (size_t i = 0; i < UNITS_PER_STEP; i++) {
            unsigned code = page->codes[units[step + i]];

            all_codes |= code;
            out[step + i] = (uint8_t)code;
        }
    }
    return all_codes == CODE_PAGE_MISSING ? NULL : out + count;
}

static uint8_t *write_double_bytes(const struct code_page *page, const uint16_t *units, size_t count,
                                   uint8_t *out)
{
    for (size_t i = 0; i < count; i++) {
        uint16_t code = page->codes[units[i]];

        if (code == CODE_PAGE_MISSING)
            return NULL;
        bytes_store(out, code, sizeof code);
        out += 1 + (code > UINT8_MAX);
    }
    return out;
}

/* Takes a piece at a time. Long runs of ASCII are copied. */
GENERAL_PATH struct encoded encode_through_utf16(const struct code_page *page, struct slice text,
                                                 uint8_t *out)
{
    enum value_status status = VALUE_OK;
    uint16_t units[PIECE_SIZE + SLICE_PADDING];

    while (text.size > 0) {
        struct utf8_run ascii = copy_ascii(text, out);
        struct slice piece = text = slice_after(text, (size_t)(ascii.text_end - text.data));

        if (piece.size == 0)
            return (struct encoded){ascii.out_end, status};
        if (piece.size > PIECE_SIZE)
            piece.size = utf8_whole_characters((struct slice){text.data, PIECE_SIZE});

        struct encoded wide = utf8_to_utf16(piece, (uint8_t *)units);

        if (value_is_fault(wide.status))
            return wide;
        if (wide.status == VALUE_DAMAGED)
            status = VALUE_DAMAGED;

        size_t count = (size_t)(wide.end - (uint8_t *)units) / sizeof *units;

        out = page->double_byte ? write_double_bytes(page, units, count, ascii.out_end)
                                : write_single_bytes(page, units, count, ascii.out_end);
        if (!out)
            return value_fault(VALUE_NOT_IN_CODE_PAGE);
        text = slice_after(text, piece.size);
    }
    return (struct encoded){out, status};
}

struct encoded utf8_to_code_page(const struct code_page *page, struct slice text, uint8_t *out)
{
    if (page->double_byte)
        return encode_through_utf16(page, text, out);

    struct utf8_run run = utf8_avx2_narrow(page, text, out);

    text = slice_after(text, (size_t)(run.text_end - text.data));
    if (text.size > 0)
        return encode_through_utf16(page, text, run.out_end);
    return (struct encoded){run.out_end, VALUE_OK};
}

size_t utf8_whole_characters(struct slice text)
{
    static const uint8_t first_unfinished[] = {UTF8_FIRST_LEAD, UTF8_FIRST_LEAD_OF_THREE,
                                               UTF8_FIRST_LEAD_OF_FOUR};

    for (size_t back = 1; back <= COUNT_OF(first_unfinished) && back <= text.size; back++) {
        if (text.data[text.size - back] >= first_unfinished[back - 1])
            return text.size - back;
    }
    return text.size;
}
