/* The statement of Db2 for z/OS, down to its lists of fields. Options that say how to load are passed over.
 * One that says how to read is obeyed or refused. */
#include "format/db2/card.h"

#include "base/memory.h"
#include "base/small_file.h"
#include "format/db2/tokens.h"

#define LARGEST_FILE (64 * MIB) /* thousands of partitions, each with its list of fields */
#define NO_PAGE 65534

static const struct {
    const char *word;
    unsigned single_page;
    unsigned double_page;
} schemes[] = {{"EBCDIC", DB2_EBCDIC_PAGE, 0}, {"ASCII", 819, 0}, {"UNICODE", DB2_UTF8_PAGE, DB2_UTF16_PAGE}};

struct card_field *card_add_field(struct card_clause *clause)
{
    clause->fields = memory_room_for_next(clause->fields, clause->count, sizeof *clause->fields);
    clause->fields[clause->count] =
        (struct card_field){.field = {.big_endian = true, .precision = DB2_UNKNOWN, .scale = DB2_UNKNOWN}};
    return &clause->fields[clause->count++];
}

struct card_clause *card_add_clause(struct card *card)
{
    card->clauses = memory_room_for_next(card->clauses, card->count, sizeof *card->clauses);
    card->clauses[card->count] = (struct card_clause){0};
    return &card->clauses[card->count++];
}

static bool read_pages(struct tokens *tokens, struct card *card)
{
    unsigned *pages[] = {&card->single_page, &card->mixed_page, &card->double_page};

    if (!tokens_expect(tokens, "("))
        return false;
    for (size_t i = 0; i < COUNT_OF(pages) && (i == 0 || tokens_take(tokens, ",")); i++) {
        uint32_t page = 0;

        if (token_is_number(tokens->next) && !tokens_expect_number(tokens, &page))
            return false;
        if (page != 0 && page != NO_PAGE)
            *pages[i] = page;
    }
    return tokens_expect(tokens, ")");
}

static bool read_format(struct tokens *tokens, struct card *card)
{
    if (token_is(tokens->next, "DELIMITED"))
        return error_set(tokens->error, ERROR_USAGE,
                         "this unload is DELIMITED, and needs no --layout: give its CCSID to --encoding, any "
                         "COLDEL to -t and any CHARDEL to --quote, as in --encoding 37 -t 0x6B");
    if (!tokens_take(tokens, "SPANNED"))
        return tokens_refuse(tokens, "a FORMAT that the card's positions describe");
    card->spanned = tokens_take(tokens, "YES");
    return true;
}

static bool read_float_form(struct tokens *tokens, struct card *card)
{
    tokens_take(tokens, "(");
    card->ieee_floats = tokens_take(tokens, "IEEE");
    if (!card->ieee_floats && !tokens_take(tokens, "S390"))
        return tokens_refuse(tokens, "IEEE or S390");
    tokens_take(tokens, ")");
    return true;
}

static bool read_option(struct tokens *tokens, struct card *card)
{
    if (tokens_take(tokens, "CCSID"))
        return read_pages(tokens, card);
    if (tokens_take(tokens, "FORMAT"))
        return read_format(tokens, card);
    if (tokens_take(tokens, "FLOAT"))
        return read_float_form(tokens, card);
    if (token_is(tokens->next, "CONTINUEIF"))
        return tokens_refuse(tokens, "rows of one record each");
    for (size_t i = 0; i < COUNT_OF(schemes); i++) {
        if (token_is(tokens->next, schemes[i].word)) {
            card->single_page = card->single_page ? card->single_page : schemes[i].single_page;
            card->double_page = card->double_page ? card->double_page : schemes[i].double_page;
        }
    }
    /* A data set may have any name. */
    tokens_take(tokens, "INDDN");
    tokens_skip(tokens);
    return true;
}

static bool is_at_fields(const struct tokens *tokens)
{
    /* INDDN(name) is not a list of fields, which has more than a name. */
    const struct token *next = tokens->next;

    return token_is(next, "(") && next[1].kind != TOKEN_END && !token_is(next + 2, ")");
}

static bool read_fields(struct tokens *tokens, const struct card *card, struct card_clause *clause,
                        bool ignores_fields)
{
    bool has_value = false;

    tokens->next++;
    do {
        struct card_field *field = card_add_field(clause);

        if (!card_read_field(tokens, card, field))
            return false;
        field->field.optional = ignores_fields;
        has_value |= !field->is_flag;
    } while (tokens_take(tokens, ","));
    if (!has_value)
        return tokens_refuse(tokens, "a field that holds a value");
    for (size_t i = 0; i < clause->count; i++) {
        for (size_t other = 0; clause->fields[i].null.field && other < clause->count; other++)
            clause->fields[other].field.optional |=
                other != i && strcasecmp(clause->fields[i].null.field, clause->fields[other].field.name) == 0;
    }
    return tokens_take(tokens, ")") || tokens_refuse(tokens, "a comma, a closing parenthesis or NULLIF");
}

/* Clauses are told apart by their table's name alone, since the target's schema is seldom Db2's. */
static bool read_table(struct tokens *tokens, const struct card *card, struct card_clause *clause)
{
    if (!tokens_expect(tokens, "TABLE") || !tokens_expect_name(tokens, &clause->table))
        return false;
    if (!token_is(tokens->next - 2, "."))
        return true;
    clause->schema = db2_name_of(buffer_slice(&tokens->next[-3].text));
    for (const struct card_clause *other = card->clauses; other < clause; other++) {
        if (other->schema && strcasecmp(other->table, clause->table) == 0 &&
            strcasecmp(other->schema, clause->schema) != 0)
            return error_set(tokens->error, ERROR_USAGE,
                             "line %u: both %s and %s have a table %s; in the card, rename the one that is "
                             "not to be loaded",
                             tokens->next[-1].line, other->schema, clause->schema, clause->table);
    }
    return true;
}

static bool read_clause(struct tokens *tokens, struct card *card)
{
    struct card_clause *clause = card_add_clause(card);
    bool ignores_fields = false;

    if (!read_table(tokens, card, clause))
        return false;
    while (!is_at_fields(tokens)) {
        if (tokens->next->kind == TOKEN_END || token_is(tokens->next, "INTO"))
            return tokens_refuse(tokens, "the list of fields");
        if (clause->when.size == 0 && tokens_take(tokens, "WHEN")) {
            if (!card_read_condition(tokens, &clause->when))
                return false;
        } else if (token_is(tokens->next, "WHEN") || token_is(tokens->next, "AND") ||
                   token_is(tokens->next, "OR")) {
            return tokens_refuse(tokens, "only one condition");
        } else if (tokens_take(tokens, "IGNOREFIELDS")) {
            ignores_fields = tokens_take(tokens, "YES");
        } else {
            tokens_skip(tokens);
        }
    }
    return read_fields(tokens, card, clause, ignores_fields);
}

static bool read_statement(struct tokens *tokens, struct card *card)
{
    while (!tokens_take(tokens, "LOAD")) {
        if (tokens->next->kind == TOKEN_END)
            return error_set(tokens->error, ERROR_USAGE, "there is no LOAD statement here");
        tokens_skip(tokens);
    }
    if (tokens_take(tokens, "CLIENT") || token_is(tokens->next, "FROM"))
        return card_read_method_l(tokens, card);
    while (tokens->next->kind != TOKEN_END) {
        if (token_is(tokens->next, "LOAD"))
            return tokens_refuse(tokens, "only one LOAD statement, that of this input");
        if (!(tokens_take(tokens, "INTO") ? read_clause(tokens, card) : read_option(tokens, card)))
            return false;
    }
    return card->count > 0 || tokens_refuse(tokens, "INTO TABLE");
}

bool card_read(struct card *card, struct slice text, struct error *error)
{
    struct tokens tokens;

    *card = (struct card){0};

    bool read =
        tokens_read(&tokens, text.size > 0 ? text : slice_of(""), error) && read_statement(&tokens, card);
    tokens_free(&tokens);
    return read;
}

bool card_read_file(struct card *card, const char *path, struct error *error)
{
    struct buffer text = {0};

    *card = (struct card){0};

    bool read =
        small_file_read(path, LARGEST_FILE, &text, error) && card_read(card, buffer_slice(&text), error);
    buffer_free(&text);
    if (!read)
        error->kind = ERROR_USAGE;
    return read || error_prefix(error, "%s: ", path);
}

void card_free(struct card *card)
{
    for (struct card_clause *clause = card->clauses; card->count > 0; card->count--, clause++) {
        for (size_t i = 0; i < clause->count; i++) {
            free(clause->fields[i].field.name);
            free(clause->fields[i].null.field);
        }
        free(clause->fields);
        free(clause->when.field);
        free(clause->table);
        free(clause->schema);
    }
    free(card->clauses);
    card->clauses = NULL;
}

bool card_is_all_text(const struct card_clause *clause)
{
    for (size_t i = 0; i < clause->count; i++) {
        const struct db2_field *field = &clause->fields[i].field;

        if (db2_is_number(field) || field->length_size > 0 || field->type == DB2_BITS ||
            field->type == DB2_GRAPHIC)
            return false;
    }
    return true;
}

void card_list_fields(const struct card_clause *clause, struct db2_layout *layout)
{
    db2_layout_free(layout);
    layout->table = memory_copy_text(clause->table);
    for (size_t i = 0; i < clause->count; i++) {
        if (clause->fields[i].is_flag)
            continue;

        struct db2_field *field = db2_layout_add(layout);
        *field = clause->fields[i].field;
        field->name = field->name ? memory_copy_text(field->name) : NULL;
    }
}
