#include "format/encoding.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    SHIFT_OUT = 0x0E,
    SHIFT_IN = 0x0F,
    FIRST_TRAIL_BYTE = 0x40, /* in every double-byte page; GB18030 also has digits there */
    EBCDIC_ZERO = 0xF0,
    FIRST_HIGH_BYTE = 0x80,
};

/* Code pages and CCSIDs that iconv knows neither as CPn nor as IBMn. */
static const struct {
    unsigned number;
    const char *name;
} numbered[] = {
    {367, "ASCII"},         {878, "KOI8-R"},       {913, "ISO-8859-3"},   {914, "ISO-8859-4"},
    {921, "ISO-8859-13"},   {923, "ISO-8859-15"},  {954, "EUC-JP"},       {964, "EUC-TW"},
    {970, "EUC-KR"},        {1051, "HP-ROMAN8"},   {1200, "UTF-16"},      {1201, "UTF-16BE"},
    {1202, "UTF-16LE"},     {1208, "UTF-8"},       {1232, "UTF-32"},      {1363, "CP949"},
    {1370, "CP950"},        {1383, "EUC-CN"},      {1386, "GBK"},         {1392, "GB18030"},
    {5026, "IBM930"},       {5035, "IBM939"},      {5346, "CP1250"},      {5347, "CP1251"},
    {5348, "CP1252"},       {5488, "GB18030"},     {10000, "MACINTOSH"},  {12000, "UTF-32LE"},
    {12001, "UTF-32BE"},    {13488, "UTF-16BE"},   {20127, "ASCII"},      {20866, "KOI8-R"},
    {20932, "EUC-JP"},      {21866, "KOI8-U"},     {28591, "ISO-8859-1"}, {28592, "ISO-8859-2"},
    {28593, "ISO-8859-3"},  {28594, "ISO-8859-4"}, {28595, "ISO-8859-5"}, {28596, "ISO-8859-6"},
    {28597, "ISO-8859-7"},  {28598, "ISO-8859-8"}, {28599, "ISO-8859-9"}, {28603, "ISO-8859-13"},
    {28605, "ISO-8859-15"}, {51932, "EUC-JP"},     {51949, "EUC-KR"},     {54936, "GB18030"},
    {65001, "UTF-8"},
};

/* Names are compared without case, hyphens and underscores. */
static const struct {
    const char *key;
    struct encoding encoding;
} unicode_forms[] = {
    {"utf8", {.name = "UTF-8", .form = ENCODING_UTF8, .unit = 1, .keeps_ascii = true}},
    {"utf8sig", {.name = "UTF-8", .form = ENCODING_UTF8, .unit = 1, .keeps_ascii = true}},
    {"utf16", {.name = "UTF-16LE", .form = ENCODING_WIDE, .unit = 2, .open_order = true}},
    {"ucs2", {.name = "UTF-16LE", .form = ENCODING_WIDE, .unit = 2, .open_order = true}},
    {"unicode", {.name = "UTF-16LE", .form = ENCODING_WIDE, .unit = 2, .open_order = true}},
    {"utf16le", {.name = "UTF-16LE", .form = ENCODING_WIDE, .unit = 2}},
    {"ucs2le", {.name = "UTF-16LE", .form = ENCODING_WIDE, .unit = 2}},
    {"utf16be", {.name = "UTF-16BE", .form = ENCODING_WIDE, .unit = 2, .low_byte = 1}},
    {"ucs2be", {.name = "UTF-16BE", .form = ENCODING_WIDE, .unit = 2, .low_byte = 1}},
    {"utf32", {.name = "UTF-32LE", .form = ENCODING_WIDE, .unit = 4, .open_order = true}},
    {"utf32le", {.name = "UTF-32LE", .form = ENCODING_WIDE, .unit = 4}},
    {"utf32be", {.name = "UTF-32BE", .form = ENCODING_WIDE, .unit = 4, .low_byte = 3}},
};

bool encoding_iconv_is_open(iconv_t converter)
{
    return (intptr_t)converter != -1;
}

ptrdiff_t encoding_iconv(iconv_t converter, struct slice text, uint8_t *out, size_t room)
{
    char *input = (char *)text.data;
    char *output = (char *)out;

    iconv(converter, NULL, NULL, NULL, NULL);
    if (iconv(converter, &input, &text.size, &output, &room) == (size_t)-1 ||
        iconv(converter, NULL, NULL, &output, &room) == (size_t)-1)
        return -1;
    return (uint8_t *)output - out;
}

static void make_key(char *key, size_t room, const char *name)
{
    size_t size = 0;

    for (; *name && size + 1 < room; name++)
        if (*name != '-' && *name != '_')
            key[size++] = (char)tolower((unsigned char)*name);
    key[size] = '\0';
}

static bool find_unicode(struct encoding *encoding, const char *name)
{
    char key[sizeof encoding->name];

    make_key(key, sizeof key, name);
    for (size_t i = 0; i < COUNT_OF(unicode_forms); i++) {
        if (strcmp(key, unicode_forms[i].key) == 0) {
            *encoding = unicode_forms[i].encoding;
            return true;
        }
    }
    return false;
}

/* The number in "1252", "cp1252" or "IBM-037", or 0. */
static unsigned long number_in(const char *word)
{
    static const char *const prefixes[] = {"", "cp", "ibm", "ccsid", "windows"};
    char key[16];

    make_key(key, sizeof key, word);
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        size_t size = strlen(prefixes[i]);

        if (strncmp(key, prefixes[i], size) == 0 && key[size + strspn(key + size, "0123456789")] == '\0')
            return strtoul(key + size, NULL, 10);
    }
    return 0;
}

static const char *name_of_number(unsigned long number)
{
    for (size_t i = 0; i < COUNT_OF(numbered); i++)
        if (numbered[i].number == number)
            return numbered[i].name;
    return NULL;
}

/* Leaves the name that worked in encoding->name. */
static iconv_t open_named(struct encoding *encoding, const char *word)
{
    unsigned long number = number_in(word);

    if (number == 0) {
        snprintf(encoding->name, sizeof encoding->name, "%s", word);
        for (char *letter = encoding->name; *letter; letter++)
            *letter = (char)toupper((unsigned char)*letter);
        if (strncmp(encoding->name, "LATIN-", strlen("LATIN-")) == 0)
            make_key(encoding->name, sizeof encoding->name, word);
        return iconv_open("UTF-8", encoding->name);
    }
    snprintf(encoding->name, sizeof encoding->name, "CP%03lu", number);
    iconv_t converter = iconv_open("UTF-8", encoding->name);
    if (encoding_iconv_is_open(converter))
        return converter;
    snprintf(encoding->name, sizeof encoding->name, "IBM%03lu", number);
    return iconv_open("UTF-8", encoding->name);
}

/* Learns the form from what iconv makes of each byte alone. Returns false for an encoding such as ISO-2022,
 * where a byte's meaning depends on the records before it. */
static bool probe(struct encoding *encoding, iconv_t converter)
{
    bool shifts = false;
    bool escapes = false;

    encoding->form = ENCODING_SINGLE_BYTE;
    encoding->unit = 1;
    encoding->keeps_ascii = true;
    for (unsigned code = 0; code <= UINT8_MAX; code++) {
        uint8_t byte = (uint8_t)code;
        uint8_t out[16];
        ptrdiff_t size = encoding_iconv(converter, (struct slice){&byte, 1}, out, sizeof out);
        bool incomplete = size < 0 && errno == EINVAL;

        if (code < FIRST_HIGH_BYTE && (size != 1 || out[0] != byte))
            encoding->keeps_ascii = false;
        if (code == EBCDIC_ZERO)
            encoding->ebcdic = size == 1 && out[0] == '0';
        shifts |= size == 0;
        escapes |= (incomplete && code < FIRST_HIGH_BYTE) || size > ENCODING_LONGEST_BYTE;
        if (incomplete) {
            encoding->form = ENCODING_LEAD_BYTES;
            encoding->leads[code / 8] |= (uint8_t)(1 << code % 8);
        }
    }
    if (shifts)
        encoding->form = ENCODING_SHIFTED;
    return !escapes && (!shifts || encoding->ebcdic);
}

bool encoding_find(struct encoding *encoding, const char *word, struct error *error)
{
    const char *name = word ? name_of_number(number_in(word)) : "UTF-8";

    if (!name)
        name = word;
    if (find_unicode(encoding, name))
        return true;
    *encoding = (struct encoding){0};
    /* An empty name would mean the locale's encoding, and //IGNORE would drop invalid bytes. */
    bool plain = isalnum((unsigned char)name[0]) && !strpbrk(name, "/,");
    iconv_t converter = open_named(encoding, plain ? name : "no such name");
    if (!encoding_iconv_is_open(converter))
        return error_set(error, ERROR_USAGE,
                         "\"%s\" is not a known encoding, code page or CCSID (iconv -l lists the names)",
                         word);
    bool usable = probe(encoding, converter);
    iconv_close(converter);
    return usable || error_set(error, ERROR_USAGE,
                               "records in the encoding %s cannot be read on their own; convert the file to "
                               "UTF-8 with iconv",
                               word);
}

void encoding_set_order(struct encoding *encoding, bool big_endian)
{
    if (encoding->open_order && big_endian)
        find_unicode(encoding, encoding->unit == 2 ? "UTF-16BE" : "UTF-32BE");
    encoding->open_order = false;
}

bool encoding_append(const struct encoding *encoding, struct slice text, struct buffer *out)
{
    if (encoding->form == ENCODING_UTF8) {
        buffer_append(out, text.data, text.size);
        return true;
    }
    iconv_t converter = iconv_open(encoding->name, "UTF-8");
    if (!encoding_iconv_is_open(converter))
        return false;
    size_t room = text.size * sizeof(uint32_t);
    ptrdiff_t size = encoding_iconv(converter, text, buffer_reserve(out, room), room);
    iconv_close(converter);
    if (size >= 0)
        out->size += (size_t)size;
    return size >= 0;
}

static bool is_trail_byte(uint8_t byte)
{
    return byte >= FIRST_TRAIL_BYTE || (byte >= '0' && byte <= '9');
}

/* A shift-out that no shift-in answers, as in bit data, hides nothing. */
static size_t shifted_run_size(struct slice bytes)
{
    size_t end = 1;

    while (end < bytes.size && bytes.data[end] >= FIRST_TRAIL_BYTE)
        end++;
    return end < bytes.size && bytes.data[end] == SHIFT_IN && end % 2 == 1 ? end + 1 : 1;
}

size_t encoding_step(const struct encoding *encoding, struct slice bytes)
{
    uint8_t first = bytes.data[0];

    if (encoding->form == ENCODING_SHIFTED && first == SHIFT_OUT)
        return shifted_run_size(bytes);
    if (encoding->leads[first / 8] >> first % 8 & 1)
        return bytes.size > 1 && is_trail_byte(bytes.data[1]) ? 2 : 1;
    return bytes.size < encoding->unit ? bytes.size : encoding->unit;
}

bool encoding_stands_alone(const struct encoding *encoding, uint8_t byte)
{
    if (encoding->form == ENCODING_LEAD_BYTES)
        return !is_trail_byte(byte);
    if (encoding->form == ENCODING_SHIFTED)
        return byte < FIRST_TRAIL_BYTE && byte != SHIFT_OUT && byte != SHIFT_IN;
    return encoding->form != ENCODING_WIDE;
}
