/* Text is taken in runs of ordinary characters, which have one to three bytes and are checked and decoded all
 * at once. Whatever ends a run early is decoded alone by libunistring. */
#include "value/utf8.h"

#include <unistr.h>

#include "value/digits.h"

#define FIRST_CONTINUATION 0x80
#define FIRST_LEAD 0xC0
#define FIRST_LEAD_OF_THREE 0xE0
#define FIRST_LEAD_OF_FOUR 0xF0
#define UNIT_SIZE sizeof(uint16_t)
#define PIECE_SIZE KIB

struct run {
    size_t starts; /* the characters start in this many bytes, at most a vector */
    size_t size;   /* with the rest of the last character */
    bool valid;
};

FAST_PATH vector continuations(vector bytes)
{
    return (vector)((bytes & FIRST_LEAD) == FIRST_CONTINUATION);
}

/* The starts of marks of damage, of characters of four bytes, of overlong forms and of surrogates. */
FAST_PATH vector unusual_starts(vector first, vector second)
{
    vector low_second = (vector)((second & 0x20) == 0);

    return (vector)(first == UTF8_SUBSTITUTE) | ((vector)(first == 0xEF) & (vector)(second == 0xBF)) |
           (vector)(first >= FIRST_LEAD_OF_FOUR) | (vector)((first & 0xFE) == FIRST_LEAD) |
           ((vector)(first == FIRST_LEAD_OF_THREE) & low_second) | ((vector)(first == 0xED) & ~low_second);
}

FAST_PATH struct run find_run(struct slice text)
{
    vector first = vector_load(text.data);
    size_t limit = text.size < VECTOR_SIZE ? text.size : VECTOR_SIZE;
    size_t starts =
        vector_first(vector_bits(unusual_starts(first, vector_load(text.data + 1))) | 1U << limit);
    unsigned within = (1U << starts) - 1;
    unsigned expected = (vector_bits((vector)(first >= FIRST_LEAD)) & within) << 1 |
                        (vector_bits((vector)(first >= FIRST_LEAD_OF_THREE)) & within) << 2;
    unsigned found =
        vector_bits(continuations(first)) | vector_bits(continuations(vector_load(text.data + 2))) << 2;
    size_t size = starts + vector_first(~(expected >> starts));

    return (struct run){starts, size, size <= text.size && (found & ((1U << size) - 1)) == expected};
}

/* Decodes a character at every byte, then moves each unit to its place. The unit of a continuation byte lands
 * where the next character overwrites it. */
FAST_PATH uint8_t *write_run(const uint8_t *text, struct run run, uint8_t *out)
{
    vector first = vector_load(text);
    vector second = vector_load(text + 1);
    vector is_ascii = (vector)(first < FIRST_CONTINUATION);
    vector has_three = (vector)(first >= FIRST_LEAD_OF_THREE);
    vector middle = vector_select(has_three, second, first);
    vector last = vector_select(has_three, vector_load(text + 2), second);
    vector_words sizes = (vector_words)(~continuations(first) & UNIT_SIZE);
    uint64_t early_ends = sizes[0] * EACH_BYTE(1);
    uint8_t places[VECTOR_SIZE + 1] = {0};
    uint8_t units[VECTOR_SIZE * UNIT_SIZE];

    vector_store_units(units, vector_select(is_ascii, first, middle << 6 | (last & 0x3F)),
                       ~is_ascii & ((middle >> 2 & 0x0F) | (has_three & first << 4)));
    bytes_store(places + 1, early_ends, sizeof early_ends);
    bytes_store(places + 1 + sizeof early_ends, (sizes[1] + (early_ends >> 56)) * EACH_BYTE(1),
                sizeof early_ends);
#pragma GCC unroll 16
    for (size_t i = 0; i < VECTOR_SIZE; i++)
        memcpy(out + places[i], units + i * UNIT_SIZE, UNIT_SIZE);
    return out + places[run.starts];
}

/* Converts one character, and returns false if it is not valid. */
static bool take_character(struct slice *text, size_t unit_size, struct encoded *result)
{
    ucs4_t character;
    int size = u8_mbtoucr(&character, text->data, text->size);
    uint16_t units[2];

    if (size < 0)
        return false;
    if (character == UTF8_SUBSTITUTE || character == UTF8_REPLACEMENT)
        result->status = VALUE_DAMAGED;
    memcpy(result->end, text->data, UTF8_MOST_BYTES);
    if (unit_size == UNIT_SIZE) {
        size_t count = (size_t)u16_uctomb(units, character, COUNT_OF(units));

        memcpy(result->end, units, sizeof units);
        result->end += count * UNIT_SIZE;
    } else {
        result->end += size;
    }
    *text = slice_after(*text, (size_t)size);
    return true;
}

/* Copies the plain ASCII at the front of `text`, in whole vectors or to its end. */
FAST_PATH uint8_t *take_ascii(struct slice *text, size_t unit_size, uint8_t *out)
{
    for (;;) {
        unsigned others = utf8_copy_ascii(text->data, unit_size, out);
        size_t size = text->size;

        if (size <= VECTOR_SIZE && (others & ((1U << size) - 1)) == 0) {
            *text = slice_after(*text, size);
            return out + size * unit_size;
        }
        if (others != 0)
            return out;
        *text = slice_after(*text, VECTOR_SIZE);
        out += VECTOR_SIZE * unit_size;
    }
}

FAST_PATH struct encoded convert(struct slice text, size_t unit_size, uint8_t *out)
{
    struct encoded result = {out, VALUE_OK};

    for (;;) {
        result.end = take_ascii(&text, unit_size, result.end);
        if (text.size == 0)
            return result;

        struct run run = find_run(text);

        if (!run.valid)
            return value_fault(VALUE_NOT_UTF8);
        if (unit_size == UNIT_SIZE) {
            result.end = write_run(text.data, run, result.end);
        } else {
            memcpy(result.end, text.data, 2 * VECTOR_SIZE);
            result.end += run.size;
        }
        text = slice_after(text, run.size);
        if (text.size == 0)
            return result;
        if (run.starts < VECTOR_SIZE && !take_character(&text, unit_size, &result))
            return value_fault(VALUE_NOT_UTF8);
    }
}

struct encoded utf8_copy(struct slice text, uint8_t *out)
{
    return convert(text, 1, out);
}

struct encoded utf8_to_utf16(struct slice text, uint8_t *out)
{
    return convert(text, UNIT_SIZE, out);
}

/* Returns NULL if the page lacks one of the characters. */
static uint8_t *write_codes(const struct code_page *page, const uint8_t *units, const uint8_t *end,
                            uint8_t *out)
{
    for (; units < end; units += UNIT_SIZE) {
        uint16_t code = page->codes[bytes_load(units, UNIT_SIZE)];

        if (code == CODE_PAGE_MISSING)
            return NULL;
        bytes_store(out, code, sizeof code);
        out += 1 + (code > UINT8_MAX);
    }
    return out;
}

struct encoded utf8_to_code_page(const struct code_page *page, struct slice text, uint8_t *out)
{
    enum value_status status = VALUE_OK;
    uint8_t units[PIECE_SIZE * UNIT_SIZE + SLICE_PADDING];

    for (out = take_ascii(&text, 1, out); text.size > 0; out = take_ascii(&text, 1, out)) {
        struct slice piece = text;

        if (piece.size > PIECE_SIZE)
            piece.size = utf8_whole_characters((struct slice){text.data, PIECE_SIZE});

        struct encoded wide = utf8_to_utf16(piece, units);

        if (value_is_fault(wide.status))
            return wide;
        if (wide.status == VALUE_DAMAGED)
            status = VALUE_DAMAGED;
        out = write_codes(page, units, wide.end, out);
        if (!out)
            return value_fault(VALUE_NOT_IN_CODE_PAGE);
        text = slice_after(text, piece.size);
    }
    return (struct encoded){out, status};
}

size_t utf8_whole_characters(struct slice text)
{
    static const uint8_t first_unfinished[] = {FIRST_LEAD, FIRST_LEAD_OF_THREE, FIRST_LEAD_OF_FOUR};

    for (size_t back = 1; back <= COUNT_OF(first_unfinished) && back <= text.size; back++) {
        if (text.data[text.size - back] >= first_unfinished[back - 1])
            return text.size - back;
    }
    return text.size;
}
