/* The LOAD command of Db2 for Linux, UNIX and Windows, for text in fixed columns:
 *
 *     LOAD FROM t.asc OF ASC MODIFIED BY ... METHOD L (1 6, 8 20) NULL INDICATORS (0, 7) INSERT INTO t (a, b)
 */
#include "format/db2/card.h"
#include "format/db2/tokens.h"

/* These say how to load, or what parbcp does anyway. */
static const char *const idle_modifiers[] = {
    "ANYORDER",
    "FASTPARSE",
    "NOROWWARNINGS",
    "IDENTITYOVERRIDE",
    "GENERATEDOVERRIDE",
    "PERIODOVERRIDE",
    "NOEOFCHAR",
    "NOCHECKLENGTHS",
    "NOHEADER",
    "TRANSACTIONIDOVERRIDE",
    "ROWCHANGETIMESTAMPOVERRIDE",
};

struct modifiers {
    bool strips;
    uint8_t null_mark;
};

static bool read_null_mark(struct tokens *tokens, struct modifiers *modifiers)
{
    if (!tokens_expect(tokens, "="))
        return false;
    if (tokens->next->text.size != 1)
        return tokens_refuse(tokens, "one character");
    modifiers->null_mark = tokens->next++->text.data[0];
    return true;
}

static bool read_modifier(struct tokens *tokens, struct card *card, struct modifiers *modifiers)
{
    for (size_t i = 0; i < COUNT_OF(idle_modifiers); i++) {
        if (tokens_take(tokens, idle_modifiers[i]))
            return true;
    }
    if (tokens_take(tokens, "STRIPTBLANKS")) {
        modifiers->strips = true;
        return true;
    }
    if (tokens_take(tokens, "NULLINDCHAR"))
        return read_null_mark(tokens, modifiers);
    if (tokens_take(tokens, "RECLEN"))
        return tokens_expect(tokens, "=") && tokens_expect_number(tokens, &card->record_length);
    if (tokens_take(tokens, "CODEPAGE"))
        return tokens_expect(tokens, "=") && tokens_expect_number(tokens, &card->single_page);
    return tokens_refuse(
        tokens, "METHOD L or a modifier that parbcp knows (formats go in --date-format and its like)");
}

static bool read_ranges(struct tokens *tokens, struct card_clause *clause, const struct modifiers *modifiers)
{
    if (!tokens_expect(tokens, "L") || !tokens_expect(tokens, "("))
        return false;
    do {
        struct card_field *field = card_add_field(clause);

        field->field.type = DB2_CHARACTER;
        field->field.strips = modifiers->strips;
        if (!tokens_expect_number(tokens, &field->start) || !tokens_expect_number(tokens, &field->end))
            return false;
        if (field->start == 0 || field->end < field->start)
            return tokens_refuse(tokens, "a start from 1 and an end after it, before this");
    } while (tokens_take(tokens, ","));
    return tokens_expect(tokens, ")");
}

/* Position 0 is for a field that is never NULL. */
static bool read_null_indicators(struct tokens *tokens, struct card_clause *clause, uint8_t mark)
{
    if (!tokens_expect(tokens, "INDICATORS"))
        return false;
    for (size_t i = 0; i < clause->count; i++) {
        uint32_t start = 0;

        if (!tokens_expect(tokens, i == 0 ? "(" : ",") || !tokens_expect_number(tokens, &start))
            return false;
        if (start > 0)
            clause->fields[i].null = (struct card_condition){.start = start, .is_text = true, 1, {mark}};
    }
    return tokens_expect(tokens, ")");
}

static bool read_table(struct tokens *tokens, struct card_clause *clause)
{
    while (!tokens_take(tokens, "INTO")) {
        if (tokens->next->kind == TOKEN_END)
            return tokens_refuse(tokens, "INTO");
        tokens_skip(tokens);
    }
    if (!tokens_expect_name(tokens, &clause->table))
        return false;
    if (!token_is(tokens->next, "("))
        return true;
    for (size_t i = 0; i < clause->count; i++) {
        if (!tokens_expect(tokens, i == 0 ? "(" : ",") ||
            !tokens_expect_name(tokens, &clause->fields[i].field.name))
            return false;
    }
    return tokens_expect(tokens, ")");
}

bool card_read_method_l(struct tokens *tokens, struct card *card)
{
    struct card_clause *clause = card_add_clause(card);
    struct modifiers modifiers = {.null_mark = 'Y'};

    card->single_page = DB2_UTF8_PAGE;
    while (tokens->next->kind != TOKEN_END && !tokens_take(tokens, "OF"))
        tokens_skip(tokens);
    if (!tokens_take(tokens, "ASC"))
        return tokens_refuse(tokens, "OF ASC (DEL and IXF files need no --layout)");
    if (tokens_take(tokens, "MODIFIED") && !tokens_expect(tokens, "BY"))
        return false;
    while (!tokens_take(tokens, "METHOD")) {
        if (!read_modifier(tokens, card, &modifiers))
            return false;
    }
    return read_ranges(tokens, clause, &modifiers) &&
           (!tokens_take(tokens, "NULL") || read_null_indicators(tokens, clause, modifiers.null_mark)) &&
           read_table(tokens, clause);
}
