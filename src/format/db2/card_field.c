/* One field of a z/OS LOAD statement: name, POSITION, type and NULLIF. */
#include "format/db2/card.h"
#include "format/db2/numbers.h"
#include "format/db2/tokens.h"

#define FLAG_PREFIX "DSN_NULL_IND"
#define MOST_SHORT_FLOAT_BITS 21
#define SHIFT_BYTES 2

static const struct card_type {
    const char *word;
    enum db2_type type;
    enum db2_type external; /* what EXTERNAL makes of it */
    uint8_t size;
    bool varies;
    bool large;
} types[] = {
    {"SMALLINT", DB2_INTEGER, DB2_INTEGER_TEXT, .size = 2},
    {"INTEGER", DB2_INTEGER, DB2_INTEGER_TEXT, .size = 4},
    {"INT", DB2_INTEGER, DB2_INTEGER_TEXT, .size = 4},
    {"BIGINT", DB2_INTEGER, DB2_INTEGER_TEXT, .size = 8},
    {"DECIMAL", DB2_PACKED, .external = DB2_DECIMAL_TEXT},
    {"DEC", DB2_PACKED, .external = DB2_DECIMAL_TEXT},
    {"NUMERIC", DB2_PACKED, .external = DB2_DECIMAL_TEXT},
    {"FLOAT", DB2_HEX_FLOAT, .external = DB2_FLOAT_TEXT},
    {"REAL", DB2_HEX_FLOAT, DB2_FLOAT_TEXT, .size = 4},
    {"DOUBLE", DB2_HEX_FLOAT, DB2_FLOAT_TEXT, .size = 8},
    {"DECFLOAT", DB2_DECFLOAT, .external = DB2_DECFLOAT_TEXT},
    {"CHAR", DB2_CHARACTER, .external = DB2_CHARACTER},
    {"CHARACTER", DB2_CHARACTER, .external = DB2_CHARACTER},
    {"VARCHAR", DB2_CHARACTER, DB2_CHARACTER, .varies = true},
    {"CLOB", DB2_CHARACTER, DB2_CHARACTER, .varies = true, .large = true},
    {"XML", DB2_XML, DB2_XML, .varies = true, .large = true},
    {"GRAPHIC", DB2_GRAPHIC, .external = DB2_GRAPHIC},
    {"VARGRAPHIC", DB2_GRAPHIC, DB2_GRAPHIC, .varies = true},
    {"DBCLOB", DB2_GRAPHIC, DB2_GRAPHIC, .varies = true, .large = true},
    {"BINARY", DB2_BITS, .external = DB2_BITS},
    {"VARBINARY", DB2_BITS, DB2_BITS, .varies = true},
    {"ROWID", DB2_BITS, DB2_BITS, .varies = true},
    {"BLOB", DB2_BITS, DB2_BITS, .varies = true, .large = true},
    {"DATE", DB2_DATE, .external = DB2_DATE},
    {"TIME", DB2_TIME, .external = DB2_TIME},
    {"TIMESTAMP", DB2_TIMESTAMP, .external = DB2_TIMESTAMP},
};

static const struct {
    const char *word;
    enum db2_type type;
} file_types[] = {{"CLOBF", DB2_CHARACTER}, {"BLOBF", DB2_BITS}, {"DBCLOBF", DB2_GRAPHIC}};

static bool read_range(struct tokens *tokens, uint32_t *start, uint32_t *end)
{
    const struct token *first = tokens->next;

    if (!tokens_expect_number(tokens, start) ||
        ((tokens_take(tokens, ":") || tokens_take(tokens, "-")) && !tokens_expect_number(tokens, end)))
        return false;
    return (*start > 0 && (*end >= *start || tokens->next == first + 1)) ||
           error_set(tokens->error, ERROR_USAGE,
                     "line %u: positions start at 1, and a range ends after its start", first->line);
}

/* The parentheses stand around the place, around everything, or both. */
bool card_read_condition(struct tokens *tokens, struct card_condition *condition)
{
    size_t open = 0;

    while (tokens_take(tokens, "("))
        open++;
    if (!(token_is_number(tokens->next) ? read_range(tokens, &condition->start, &condition->end)
                                        : tokens_expect_name(tokens, &condition->field)))
        return false;
    while (open > 0 && tokens_take(tokens, ")"))
        open--;
    if (!tokens_expect(tokens, "="))
        return false;

    const struct token *value = tokens->next;
    if ((value->kind != TOKEN_STRING && value->kind != TOKEN_HEX) || value->text.size == 0 ||
        value->text.size > sizeof condition->value)
        return tokens_refuse(tokens, "a short constant such as X'FF' or '?'");
    condition->is_text = value->kind == TOKEN_STRING;
    condition->size = value->text.size;
    memcpy(condition->value, value->text.data, condition->size);
    tokens->next++;
    for (; open > 0; open--) {
        if (!tokens_expect(tokens, ")"))
            return false;
    }
    return true;
}

/* What may follow the name of a type, in any order. */
struct qualities {
    bool external;
    uint32_t length;
    uint32_t scale;
    bool has_scale;
    bool form_given; /* of a float */
    bool ieee;
};

static bool read_arguments(struct tokens *tokens, struct qualities *qualities)
{
    if (token_is(tokens->next, "IEEE") || token_is(tokens->next, "S390")) {
        qualities->form_given = true;
        qualities->ieee = token_is(tokens->next++, "IEEE");
    } else if (!tokens_expect_number(tokens, &qualities->length)) {
        return false;
    }
    qualities->has_scale = tokens_take(tokens, ",");
    if (qualities->has_scale && !tokens_expect_number(tokens, &qualities->scale))
        return false;
    return qualities->scale <= DB2_MOST_DIGITS ? tokens_expect(tokens, ")")
                                               : tokens_refuse(tokens, "a scale of at most 31 before this");
}

static bool take_quality(struct tokens *tokens, struct card_field *card_field, struct qualities *qualities)
{
    static const char *const idle[] = {"PACKED", "PRECISION", "SBCS", "FOR",
                                       "DATA",   "WITH",      "TIME", "TRAILING"};
    struct db2_field *field = &card_field->field;
    const struct token *word = tokens->next;

    if (token_is(word, "EXTERNAL"))
        qualities->external = true;
    else if (token_is(word, "MIXED"))
        card_field->mixed = true;
    else if (token_is(word, "ZONED") && field->type == DB2_PACKED)
        field->type = DB2_ZONED;
    else if (token_is(word, "ZONE") && field->type == DB2_TIMESTAMP)
        field->type = DB2_TIMESTAMP_WITH_ZONE;
    else if (token_is(word, "BIT") && field->type == DB2_CHARACTER)
        field->type = DB2_BITS;
    else if (token_is(word, "VARYING") && !db2_is_number(field))
        field->length_size = sizeof(uint16_t);
    else if (token_is(word, "STRIP") && token_is(word + 1, "TRAILING"))
        field->strips = true;
    else {
        for (size_t i = 0; i < COUNT_OF(idle); i++) {
            if (tokens_take(tokens, idle[i]))
                return true;
        }
        return false;
    }
    tokens->next++;
    return true;
}

/* Each type has its own meaning for the number in parentheses. */
static void apply_length(struct db2_field *field, const struct qualities *qualities)
{
    uint32_t length = qualities->length;

    if (qualities->has_scale)
        field->scale = (int)qualities->scale;
    if (length == 0)
        return;
    if (field->type == DB2_PACKED || field->type == DB2_ZONED) {
        field->precision = (int)length;
        field->scale = (int)qualities->scale;
    }
    if (field->type == DB2_PACKED)
        field->size = length / 2 + 1;
    else if (field->type == DB2_HEX_FLOAT)
        field->size = length <= MOST_SHORT_FLOAT_BITS ? sizeof(float) : sizeof(double);
    else if (field->type == DB2_DECFLOAT)
        field->size = length <= DB2_SHORT_DECFLOAT_DIGITS ? sizeof(uint64_t) : sizeof(uint128);
    else if (field->type == DB2_GRAPHIC)
        field->size = 2 * length + (qualities->external ? SHIFT_BYTES : 0);
    else
        field->size = length;
}

static bool read_type(struct tokens *tokens, const struct card *card, struct card_field *card_field)
{
    struct db2_field *field = &card_field->field;
    const struct card_type *type = types;
    struct qualities qualities = {0};

    while (type < types + COUNT_OF(types) && !tokens_take(tokens, type->word))
        type++;
    if (type == types + COUNT_OF(types))
        return tokens_refuse(tokens, "the field's type, such as CHAR(8) or INTEGER");
    field->type = type->type;
    field->size = type->size;
    field->large = type->large;
    if (type->varies)
        field->length_size = type->large && card->spanned ? sizeof(uint32_t) : sizeof(uint16_t);
    for (bool more = true; more;) {
        if (!tokens_take(tokens, "("))
            more = take_quality(tokens, card_field, &qualities);
        else if (!read_arguments(tokens, &qualities))
            return false;
    }
    if (qualities.external && db2_is_number(field)) {
        field->type = type->external;
        field->size = 0;
    }
    apply_length(field, &qualities);
    field->unit_shift = field->type == DB2_GRAPHIC;
    if (field->type == DB2_HEX_FLOAT && (qualities.form_given ? qualities.ieee : card->ieee_floats))
        field->type = DB2_FLOAT;
    for (size_t i = 0; i < COUNT_OF(file_types); i++) {
        if (field->type == DB2_CHARACTER && tokens_take(tokens, file_types[i].word)) {
            field->type = file_types[i].type;
            field->storage = DB2_FILE_NAME;
            field->large = true;
        }
    }
    return true;
}

bool card_read_field(struct tokens *tokens, const struct card *card, struct card_field *field)
{
    if (!tokens_expect_name(tokens, &field->field.name))
        return false;
    field->is_flag = strncasecmp(field->field.name, FLAG_PREFIX, strlen(FLAG_PREFIX)) == 0;
    if (tokens_take(tokens, "POSITION") &&
        !(tokens_expect(tokens, "(") &&
          (tokens_take(tokens, "*") || read_range(tokens, &field->start, &field->end)) &&
          tokens_expect(tokens, ")")))
        return false;
    return read_type(tokens, card, field) &&
           (!tokens_take(tokens, "NULLIF") || card_read_condition(tokens, &field->null));
}
