/* The MODIFIED BY clause of Db2's EXPORT, in its own words. */
#include "format/settings.h"

#include <ctype.h>
#include <strings.h>

#include "base/memory.h"

#define BLANKS " \t\r\n"

struct clause {
    struct settings *settings;
    const char *keyword; /* of the modifier being read */
    const char *rest;    /* what follows it */
    struct symbol decimal_point;
    struct error *error;
};

static bool contradicts(const struct clause *clause)
{
    return error_set(clause->error, ERROR_USAGE, "--modified-by: %s contradicts another option",
                     clause->keyword);
}

static struct slice take_word(struct clause *clause)
{
    struct slice word = {(const uint8_t *)clause->rest, strcspn(clause->rest, BLANKS)};

    clause->rest += word.size;
    return word;
}

/* The character itself or its code in hex. Db2's command line wants a quote character twice. */
static bool take_character(struct clause *clause, struct symbol *symbol)
{
    struct slice word = take_word(clause);
    struct symbol read;

    if (word.size == 2 && word.data[0] == word.data[1] && strchr("'\"", word.data[0]))
        word.size = 1;
    if (word.size == 1)
        read = symbol_of(word, false);
    else if (!symbol_read_hex(&read, word) || read.size != 1)
        return error_set(clause->error, ERROR_USAGE,
                         "--modified-by: %s takes one character, as in %s; or %s0x3B", clause->keyword,
                         clause->keyword, clause->keyword);
    if (symbol->size > 0 && !slice_equals(symbol_slice(symbol), symbol_slice(&read)))
        return contradicts(clause);
    *symbol = read;
    return true;
}

/* Returns the value after "=", with or without quotes, for the caller to free. */
static char *take_value(struct clause *clause)
{
    const char *start = clause->rest + (clause->rest[0] == '=');
    bool quoted = *start == '"' || *start == '\'';
    const char *end = quoted ? strchr(start + 1, *start) : start + strcspn(start, BLANKS);

    if (clause->rest[0] != '=' || !end || end == start + quoted) {
        error_set(clause->error, ERROR_USAGE, "--modified-by: %s takes a value, as in %s=\"...\"",
                  clause->keyword, clause->keyword);
        return NULL;
    }
    clause->rest = end + quoted;
    return memory_printf("%.*s", (int)(end - start - quoted), start + quoted);
}

static bool take_format(struct clause *clause, char **owner, const char **format)
{
    char *value = take_value(clause);

    if (!value)
        return false;
    bool agrees = !*format || strcmp(*format, value) == 0;
    free(*owner);
    *format = *owner = value;
    return agrees || contradicts(clause);
}

static bool read_column_delimiter(struct clause *clause)
{
    return take_character(clause, &clause->settings->delimiter);
}

static bool read_character_delimiter(struct clause *clause)
{
    return take_character(clause, &clause->settings->quote);
}

static bool read_decimal_point(struct clause *clause)
{
    return take_character(clause, &clause->decimal_point);
}

static bool read_timestamp_format(struct clause *clause)
{
    return take_format(clause, &clause->settings->timestamp_format,
                       &clause->settings->values.timestamp_format);
}

static bool read_date_format(struct clause *clause)
{
    return take_format(clause, &clause->settings->date_format, &clause->settings->values.date_format);
}

static bool read_time_format(struct clause *clause)
{
    return take_format(clause, &clause->settings->time_format, &clause->settings->values.time_format);
}

static bool read_code_page(struct clause *clause)
{
    struct settings *settings = clause->settings;
    struct encoding encoding;
    char *value = take_value(clause);
    bool known = value && encoding_find(&encoding, value, clause->error);

    free(value);
    if (!known)
        return false;
    if (settings->encoding_given && strcmp(encoding.name, settings->encoding.name) != 0)
        return contradicts(clause);
    settings->encoding = encoding;
    settings->encoding_given = settings->encoding_from_export = true;
    return true;
}

static bool read_no_quotes(struct clause *clause)
{
    return clause->settings->no_quote = true;
}

static bool read_undoubled(struct clause *clause)
{
    return clause->settings->undoubled = true;
}

static bool read_lobs_in_file(struct clause *clause)
{
    return clause->settings->lobs_in_file = true;
}

/* Those without a function describe what is read rightly in any case. */
static const struct modifier {
    const char *keyword;
    bool (*read)(struct clause *clause);
} modifiers[] = {
    {"COLDEL", read_column_delimiter},
    {"CHARDEL", read_character_delimiter},
    {"DECPT", read_decimal_point},
    {"NOCHARDEL", read_no_quotes},
    {"NODOUBLEDEL", read_undoubled},
    {"TIMESTAMPFORMAT", read_timestamp_format},
    {"DATEFORMAT", read_date_format},
    {"TIMEFORMAT", read_time_format},
    {"CODEPAGE", read_code_page},
    {"LOBSINFILE", read_lobs_in_file},
    {"LOBSINSEPFILES", read_lobs_in_file},
    {"DECPLUSBLANK", NULL},
    {"STRIPLZEROS", NULL},
    {"DATESISO", NULL},
    {"DELPRIORITYCHAR", NULL},
    {"KEEPBLANKS", NULL},
    {"XMLINSEPFILES", NULL},
    {"XMLNODECLARATION", NULL},
    {"MODIFIED", NULL},
    {"BY", NULL},
};

static bool read_modifier(struct clause *clause)
{
    const char *word = clause->rest;

    for (const struct modifier *modifier = modifiers; modifier < modifiers + COUNT_OF(modifiers);
         modifier++) {
        size_t size = strlen(modifier->keyword);

        if (strncasecmp(word, modifier->keyword, size) != 0)
            continue;
        clause->keyword = modifier->keyword;
        clause->rest = word + size;
        if (modifier->read && !modifier->read(clause))
            return false;
        if (take_word(clause).size == 0)
            return true;
    }
    return error_set(clause->error, ERROR_USAGE, "--modified-by: %.*s is not a modifier of Db2's EXPORT",
                     (int)strcspn(word, BLANKS), word);
}

/* A code in hex is one of the file's code page, which may be named after it. */
static bool set_decimal_point(struct clause *clause)
{
    struct settings *settings = clause->settings;
    struct slice point = symbol_slice(&clause->decimal_point);
    struct decoder decoder;

    decoder_open(&decoder, &settings->encoding);
    if (clause->decimal_point.encoded && settings->encoding.ebcdic)
        decoder_convert(&decoder, &point);
    char character = (char)point.data[0];
    decoder_close(&decoder);

    clause->keyword = "DECPT";
    if (settings->values.decimal_point && settings->values.decimal_point != character)
        return contradicts(clause);
    settings->values.decimal_point = character;
    return true;
}

bool settings_read_modifiers(struct settings *settings, const char *text, struct error *error)
{
    struct clause clause = {.settings = settings, .rest = text, .error = error};

    while (*(clause.rest += strspn(clause.rest, BLANKS)))
        if (!read_modifier(&clause))
            return false;
    /* Db2 quotes its strings unless told not to. */
    if (!settings->no_quote && settings->quote.size == 0)
        settings->quote = symbol_of(slice_of("\""), false);
    return clause.decimal_point.size == 0 || set_decimal_point(&clause);
}
