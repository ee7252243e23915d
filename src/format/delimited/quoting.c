/* Quotes are syntax when every text value has them, or when the fields only add up that way. A value enclosed
 * in them in a file that is otherwise unquoted is ambiguous. */
#include <inttypes.h>

#include "base/memory.h"
#include "format/delimited/trial.h"

#define SAMPLE_SIZE (16 * KIB)
#define TELLING_VALUES 20

/* What the head looks like under one kind of quoting. */
struct evidence {
    size_t fitting_bytes;
    size_t faulty_records;
    size_t opened;     /* fields that begin with a quote, in any record */
    size_t with_pairs; /* text values in records that fit */
    size_t with_strays;
    size_t quoted_values;
    bool has_bare_text;
    bool has_enclosed_other; /* in a column that is not text */
    uint64_t enclosed_line;  /* the first with a text value between quotes, or 0 */
};

/* What one field has held. */
enum {
    SEEN_PLAIN_QUOTED = 1, /* not empty, and without doubled quotes */
    SEEN_NUMBER = 2,
    SEEN_WORD = 4,
};

struct inquiry {
    struct head *head;
    const struct mapping *mapping;
    struct splitter splitter;
    uint8_t *seen;
    struct evidence evidence;
};

/* Db2 quotes by the type of its own column, so a number or a date that goes to a text column is bare. */
static uint8_t classify_bare(struct head *head, const struct dialect *dialect, struct slice text)
{
    const char *null_text = head->settings->options->null_text;

    text = record_trim_blanks(dialect, text);
    decoder_convert(&head->decoder, &text);
    if (text.size == 0 || (null_text && slice_equals(text, slice_of(null_text))))
        return 0;
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i] == '\0' || !strchr(i == 0 ? "0123456789+-." : "0123456789+-.,eE", text.data[i]))
            return SEEN_WORD;
    return SEEN_NUMBER;
}

static void weigh_value(struct inquiry *inquiry, size_t field, const struct column *column, uint64_t line)
{
    const struct dialect *dialect = inquiry->splitter.dialect;
    const struct piece *piece = &inquiry->splitter.pieces.items[field];
    struct evidence *evidence = &inquiry->evidence;
    bool is_text = column_is_text(column);
    bool is_raw = inquiry->head->settings->values.raw_binary && column_is_binary(column);

    if (!dialect_is_quoted(dialect)) {
        if (!record_text_is_enclosed(dialect, piece->text))
            return;
        evidence->has_enclosed_other |= !is_text && !is_raw;
        if ((is_text || is_raw) && evidence->enclosed_line == 0)
            evidence->enclosed_line = line;
    } else if (piece->quoted) {
        if (piece->text.size > 0 && !piece->has_pairs)
            inquiry->seen[field] |= SEEN_PLAIN_QUOTED;
        evidence->quoted_values++;
        if (is_text && evidence->enclosed_line == 0)
            evidence->enclosed_line = line;
        evidence->with_pairs += is_text && piece->has_pairs;
        evidence->with_strays += is_text && piece->has_strays;
    } else if ((is_text || is_raw) && !(inquiry->seen[field] & SEEN_WORD)) {
        inquiry->seen[field] |= classify_bare(inquiry->head, dialect, piece->text);
    }
}

static void weigh_record(struct inquiry *inquiry, const struct record *record, uint64_t line)
{
    const struct pieces *pieces = &inquiry->splitter.pieces;
    const struct mapping *mapping = inquiry->mapping;

    inquiry->evidence.faulty_records += record->fault != RECORD_WHOLE;
    for (size_t i = 0; i < record->piece_count && i < pieces->capacity; i++)
        inquiry->evidence.opened += pieces->items[i].quoted;
    if (!record_fits(inquiry->splitter.dialect, record))
        return;
    inquiry->evidence.fitting_bytes += record->bytes.size;
    for (size_t i = 0; i < mapping->sent_count; i++)
        weigh_value(inquiry, mapping->fields[i], &inquiry->head->table->items[mapping->sent[i]], line);
}

static struct evidence gather(struct head *head, const struct trial *trial, enum quoting quoting, size_t end)
{
    struct dialect dialect = trial->dialect;
    struct inquiry inquiry = {head, &trial->mapping, .seen = memory_zeroed(dialect.piece_count, 1)};
    struct position at = trial->first_record;
    struct record record = {0};

    dialect.quoting = quoting;
    dialect_prepare(&dialect);
    splitter_open(&inquiry.splitter, &dialect);
    for (; at.offset < end &&
           splitter_read(&inquiry.splitter, slice_after(head->bytes, at.offset), head->is_all, &record);
         at = (struct position){at.offset + record.bytes.size, at.line + record.lines})
        weigh_record(&inquiry, &record, at.line);
    /* The head may end in a long quoted value. */
    for (size_t i = 0; i < record.piece_count && i < inquiry.splitter.pieces.capacity; i++)
        inquiry.evidence.opened += inquiry.splitter.pieces.items[i].quoted;
    inquiry.evidence.has_bare_text = head->source && !head->source->quoted;
    /* A bare number may be a code among words, unless only values that a writer had to quote are beside it.
     */
    for (size_t i = 0; i < dialect.piece_count; i++)
        inquiry.evidence.has_bare_text |=
            inquiry.seen[i] & SEEN_WORD || inquiry.seen[i] == (SEEN_PLAIN_QUOTED | SEEN_NUMBER);
    splitter_close(&inquiry.splitter);
    free(inquiry.seen);
    return inquiry.evidence;
}

/* Inner quotes are taken to be doubled unless more values show the opposite. */
static enum quoting weigh_doubling(struct head *head, const struct trial *trial, struct evidence *evidence)
{
    *evidence = gather(head, trial, QUOTES_DOUBLED, SIZE_MAX);
    if (evidence->faulty_records == 0)
        return QUOTES_DOUBLED;
    struct evidence undoubled = gather(head, trial, QUOTES_SEEN_UNDOUBLED, SIZE_MAX);
    if (undoubled.fitting_bytes <= evidence->fitting_bytes || undoubled.with_strays <= evidence->with_pairs)
        return QUOTES_DOUBLED;
    *evidence = undoubled;
    return QUOTES_SEEN_UNDOUBLED;
}

/* Whether the scanner finds no stray quote in the head. The sample may then be enough to go by. */
static bool is_regular(const struct head *head, const struct trial *trial)
{
    struct dialect dialect = trial->dialect;
    struct slice rest = slice_after(head->bytes, trial->first_record.offset);
    struct record last;

    dialect.quoting = QUOTES_DOUBLED;
    dialect_prepare(&dialect);
    if (!dialect.can_count || rest.size <= SAMPLE_SIZE)
        return false;
    rest = slice_after(rest, dialect.scanner->count(&dialect.rules, rest, UINT64_MAX).size);
    return !record_read(&dialect, rest, head->is_all, (struct pieces){0}, &last) ||
           (last.fault == RECORD_WHOLE && last.bytes.size == rest.size);
}

static enum quoting decide(struct head *head, struct trial *trial, bool known_quoted)
{
    struct evidence quoted;

    if (is_regular(head, trial)) {
        quoted = gather(head, trial, QUOTES_DOUBLED, trial->first_record.offset + SAMPLE_SIZE);
        if (known_quoted || (quoted.quoted_values >= TELLING_VALUES && !quoted.has_bare_text))
            return QUOTES_DOUBLED;
    }
    enum quoting syntax = weigh_doubling(head, trial, &quoted);

    if (known_quoted || (quoted.opened > 0 && !quoted.has_bare_text))
        return syntax;
    if (quoted.opened == 0)
        return QUOTES_UNSEEN;
    struct evidence plain = gather(head, trial, QUOTES_UNSEEN, SIZE_MAX);
    if (quoted.fitting_bytes > plain.fitting_bytes)
        return syntax;
    /* The lines of a quoted value may each look like a record. */
    if (plain.enclosed_line == 0 && quoted.fitting_bytes == plain.fitting_bytes)
        plain.enclosed_line = quoted.enclosed_line;
    if (plain.enclosed_line > 0)
        trial_refuse(trial,
                     "line %" PRIu64
                     " has a value in quotes, but other text has none; give --quote '\"' if quotes "
                     "enclose values, or --no-quote if they are data",
                     plain.enclosed_line);
    return plain.has_enclosed_other && quoted.fitting_bytes == plain.fitting_bytes ? syntax : QUOTES_UNSEEN;
}

/* Db2 can quote with apostrophes, but so can the people who type its values. */
static void refuse_apostrophes(struct head *head, struct trial *trial)
{
    struct trial other = {
        .dialect = trial->dialect, .mapping = trial->mapping, .first_record = trial->first_record};
    struct symbol *quote = &other.dialect.quote;
    size_t end = trial->first_record.offset + SAMPLE_SIZE;

    *quote = symbol_of(slice_of("'"), false);
    if (!symbol_encode(quote, other.dialect.encoding) || !dialect_is_sound(&other.dialect) ||
        !memmem(head->bytes.data, end < head->bytes.size ? end : head->bytes.size, quote->bytes, quote->size))
        return;
    struct evidence evidence = gather(head, &other, QUOTES_DOUBLED, end);
    if (evidence.quoted_values > 1 && !evidence.has_bare_text)
        trial_refuse(trial, "every text value is between apostrophes; give --quote \"'\" if they enclose "
                            "values, or --no-quote if they are data");
}

void trial_settle_quoting(struct head *head, struct trial *trial)
{
    struct dialect *dialect = &trial->dialect;
    bool known_quoted =
        head->settings->quote.size > 0 || trial->header_has_quotes || (head->source && head->source->quoted);

    if (dialect->quoting == QUOTES_DATA || dialect->quoting == QUOTES_UNDOUBLED)
        return;
    if (memmem(head->bytes.data, head->bytes.size, dialect->quote.bytes, dialect->quote.size))
        dialect->quoting = decide(head, trial, known_quoted);
    if (dialect->quoting == QUOTES_UNSEEN)
        refuse_apostrophes(head, trial);
    dialect_prepare(dialect);
}
