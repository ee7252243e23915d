#include "data/collation.h"

#include <strings.h>
#include <wctype.h>

#include "base/bytes.h"
#include "data/charset.h"

#define LANGUAGE_MASK (COLLATION_100 - 1)

enum {
    WIRE_LOCALE_MASK = 0xFFFF,
    WIRE_IGNORE_CASE = 1 << 20,
    WIRE_IGNORE_ACCENT = 1 << 21,
    WIRE_IGNORE_KANA_AND_WIDTH = 3 << 22,
    WIRE_BINARY = 1 << 24,
    WIRE_BINARY2 = 1 << 25,
    WIRE_UTF8 = 1 << 26,
    WIRE_VERSION_100 = 2 << 28,
};

/* Stored types refer to these by position. */
static const struct language {
    const char *name;
    uint16_t locale;
    uint8_t sort_id; /* of its CI_AS form; the CS_AS form is one less */
    int code_page;
} languages[] = {
    {"SQL_Latin1_General_CP1", 0x409, 52, 1252},
    {"Latin1_General", 0x409, 0, 1252},
    {"SQL_Latin1_General_CP1250", 0x409, 82, 1250},
    {"SQL_Latin1_General_CP1251", 0x409, 106, 1251},
    {"SQL_Latin1_General_CP1253", 0x409, 114, 1253},
    {"SQL_Latin1_General_CP437", 0x409, 32, 437},
    {"SQL_Latin1_General_CP850", 0x409, 42, 850},
    {"French", 0x40C, 0, 1252},
    {"Modern_Spanish", 0xC0A, 0, 1252},
    {"Danish_Norwegian", 0x406, 0, 1252},
    {"Finnish_Swedish", 0x40B, 0, 1252},
    {"Czech", 0x405, 0, 1250},
    {"Hungarian", 0x40E, 0, 1250},
    {"Polish", 0x415, 0, 1250},
    {"Croatian", 0x41A, 0, 1250},
    {"Cyrillic_General", 0x419, 0, 1251},
    {"Ukrainian", 0x422, 0, 1251},
    {"Greek", 0x408, 0, 1253},
    {"Turkish", 0x41F, 0, 1254},
    {"Hebrew", 0x40D, 0, 1255},
    {"Arabic", 0x401, 0, 1256},
    {"Lithuanian", 0x427, 0, 1257},
    {"Vietnamese", 0x42A, 0, 1258},
    {"Thai", 0x41E, 0, 874},
    {"Japanese", 0x411, 0, 932},
    {"Japanese_XJIS", 0x411, 0, 932},
    {"Chinese_PRC", 0x804, 0, 936},
    {"Chinese_Simplified_Pinyin", 0x804, 0, 936},
    {"Korean_Wansung", 0x412, 0, 949},
    {"Korean", 0x412, 0, 949},
    {"Chinese_Taiwan_Stroke", 0x404, 0, 950},
};

/* In the order that names have them; the first is COLLATION_100 and each next one is the next bit. */
static const char *const suffixes[] = {"_100", "_BIN", "_BIN2", "_CI", "_CS", "_AI", "_AS", "_SC", "_UTF8"};

static uint16_t options_named(const char *text)
{
    uint16_t options = 0;

    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        size_t size = strlen(suffixes[i]);

        if (strncasecmp(text, suffixes[i], size) == 0 && (text[size] == '_' || !text[size])) {
            options |= COLLATION_100 << i;
            text += size;
        }
    }
    return *text || !(options & (COLLATION_BIN | COLLATION_BIN2 | COLLATION_AI | COLLATION_AS)) ? 0 : options;
}

uint16_t collation_named(const char *name)
{
    if (strcasecmp(name, "DATABASE_DEFAULT") == 0)
        return COLLATION_DEFAULT;
    for (size_t i = 0; i < COUNT_OF(languages); i++) {
        size_t size = strlen(languages[i].name);

        if (strncasecmp(name, languages[i].name, size) == 0 && options_named(name + size))
            return (uint16_t)(i | options_named(name + size));
    }
    return 0;
}

void collation_append_name(uint16_t collation, struct buffer *out)
{
    buffer_append_text(out, languages[collation & LANGUAGE_MASK].name);
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        if (collation & COLLATION_100 << i)
            buffer_append_text(out, suffixes[i]);
}

int collation_code_page(uint16_t collation)
{
    return collation & COLLATION_UTF8 ? CODE_PAGE_UTF8 : languages[collation & LANGUAGE_MASK].code_page;
}

void collation_to_wire(uint16_t collation, uint8_t *wire)
{
    static const uint32_t bits[][2] = {
        {COLLATION_100, WIRE_VERSION_100},
        {COLLATION_BIN, WIRE_BINARY},
        {COLLATION_BIN2, WIRE_BINARY2},
        {COLLATION_CI, WIRE_IGNORE_CASE},
        {COLLATION_AI, WIRE_IGNORE_ACCENT},
        {COLLATION_UTF8, WIRE_UTF8},
        {COLLATION_CI | COLLATION_CS, WIRE_IGNORE_KANA_AND_WIDTH},
    };
    const struct language *language = &languages[collation & LANGUAGE_MASK];
    uint32_t word = language->locale;

    for (size_t i = 0; i < COUNT_OF(bits); i++)
        if (collation & bits[i][0])
            word |= bits[i][1];
    *bytes_store(wire, word, 4) = language->sort_id ? language->sort_id - !(collation & COLLATION_CI) : 0;
}

uint16_t collation_from_wire(const uint8_t *wire)
{
    uint64_t word = bytes_load(wire, 4);
    uint8_t sort_id = wire[4];

    if (word == 0 && sort_id == 0)
        return 0;
    if (word & WIRE_UTF8)
        return COLLATION_JSON;
    for (size_t i = 0; i < COUNT_OF(languages); i++) {
        const struct language *language = &languages[i];

        if (sort_id ? sort_id == language->sort_id || sort_id + 1 == language->sort_id
                    : language->locale == (word & WIRE_LOCALE_MASK))
            return (uint16_t)(i | COLLATION_CI | COLLATION_AS);
    }
    return COLLATION_DEFAULT;
}

/* Past its end, text reads as blanks. */
static uint32_t next_folded(struct slice *text, bool ignores_case)
{
    uint32_t character = text->size > 0 ? charset_next(text) : ' ';

    return ignores_case ? towlower(character) : character;
}

int collation_compare(struct slice left, struct slice right, bool ignores_case)
{
    while (left.size > 0 || right.size > 0) {
        uint32_t first = next_folded(&left, ignores_case);
        uint32_t second = next_folded(&right, ignores_case);

        if (first != second)
            return first < second ? -1 : 1;
    }
    return 0;
}

/* Consumes the rest of a [set] from `pattern`. */
static bool set_holds(struct slice *pattern, uint32_t character, bool ignores_case)
{
    bool negated = slice_starts_with(*pattern, slice_of("^"));
    bool found = false;

    *pattern = slice_after(*pattern, negated);
    while (pattern->size > 0) {
        uint32_t low = next_folded(pattern, ignores_case);
        uint32_t high = low;

        if (low == ']')
            return found != negated;
        if (pattern->size > 1 && pattern->data[0] == '-' && pattern->data[1] != ']') {
            *pattern = slice_after(*pattern, 1);
            high = next_folded(pattern, ignores_case);
        }
        found |= character >= low && character <= high;
    }
    return false;
}

static bool next_matches(struct slice *text, struct slice *pattern, uint32_t escape, bool ignores_case)
{
    uint32_t character = next_folded(text, ignores_case);
    uint32_t wanted = next_folded(pattern, ignores_case);

    if (escape && wanted == escape)
        return character == next_folded(pattern, ignores_case);
    if (wanted == '[')
        return set_holds(pattern, character, ignores_case);
    return wanted == '_' || wanted == character;
}

bool collation_like(struct slice text, struct slice pattern, uint32_t escape, bool ignores_case)
{
    struct slice retry_text = {0};
    struct slice retry_pattern = {0};

    for (;;) {
        if (pattern.size > 0 && pattern.data[0] == '%') {
            retry_pattern = pattern = slice_after(pattern, 1);
            retry_text = text;
        } else if (pattern.size == 0 && collation_compare(text, pattern, false) == 0) {
            return true;
        } else if (!text.size || !pattern.size || !next_matches(&text, &pattern, escape, ignores_case)) {
            if (retry_text.size == 0)
                return false;
            charset_next(&retry_text);
            text = retry_text;
            pattern = retry_pattern;
        }
    }
}
