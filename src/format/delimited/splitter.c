#include "format/delimited/splitter.h"

#include "base/memory.h"

enum {
    WAYS_ROW = SPLITTER_MOST_MERGES + 1,
    SEVERAL_WAYS = 2,
};

void splitter_open(struct splitter *splitter, const struct dialect *dialect)
{
    size_t capacity = dialect->piece_count + SPLITTER_MOST_MERGES;

    *splitter = (struct splitter){
        .dialect = dialect,
        .pieces = {memory_resize(NULL, capacity, sizeof(struct piece)), capacity},
        .fields = memory_resize(NULL, capacity, sizeof(struct field)),
    };
}

void splitter_close(struct splitter *splitter)
{
    free(splitter->pieces.items);
    free(splitter->fields);
    buffer_free(&splitter->undoubled);
    buffer_free(&splitter->ways);
}

static bool is_undoubled(const struct dialect *dialect)
{
    return dialect->quoting == QUOTES_UNDOUBLED || dialect->quoting == QUOTES_SEEN_UNDOUBLED;
}

static bool has_inner_quote(const struct dialect *dialect, const struct piece *piece)
{
    return piece->quoted ? piece->has_strays || piece->has_pairs
                         : record_text_has_quote(dialect, piece->text);
}

/* Where the piece's last quote stands, if it ends with one. */
static const uint8_t *closing_quote(const struct dialect *dialect, const struct piece *piece)
{
    struct slice quote = symbol_slice(&dialect->quote);
    struct slice text = record_trim_blanks(dialect, piece->text);

    if (piece->quoted)
        return piece->text.data + piece->text.size;
    if (text.size < quote.size || !slice_equals(slice_after(text, text.size - quote.size), quote))
        return NULL;
    return text.data + text.size - quote.size;
}

/* Whether `merges` + 1 pieces can be one field. Flawless pieces alone are never merged, so that a surplus
 * field stays a fault. */
static bool can_be_field(const struct dialect *dialect, const struct piece *first, size_t merges)
{
    if (merges == 0)
        return first->quoted || !has_inner_quote(dialect, first);
    if (!first->quoted || !closing_quote(dialect, first + merges))
        return false;
    for (size_t i = 0; i <= merges; i++)
        if (has_inner_quote(dialect, first + i))
            return true;
    return false;
}

/* Fills a table of how many ways there are to read the pieces from each one on with each number of merges. */
static const uint8_t *count_ways(struct splitter *splitter, size_t count, size_t surplus)
{
    uint8_t *ways =
        memset(buffer_reserve(&splitter->ways, (count + 1) * WAYS_ROW), 0, (count + 1) * WAYS_ROW);

    ways[count * WAYS_ROW] = 1;
    for (size_t first = count; first-- > 0;) {
        for (size_t merges = 0; merges <= surplus && first + merges < count; merges++) {
            if (!can_be_field(splitter->dialect, &splitter->pieces.items[first], merges))
                continue;
            for (size_t total = merges; total <= surplus; total++) {
                uint8_t *sum = &ways[first * WAYS_ROW + total];

                *sum += ways[(first + merges + 1) * WAYS_ROW + total - merges];
                *sum = *sum > SEVERAL_WAYS ? SEVERAL_WAYS : *sum;
            }
        }
    }
    return ways;
}

static void merge_pieces(struct splitter *splitter, struct record *record)
{
    const struct dialect *dialect = splitter->dialect;
    struct piece *pieces = splitter->pieces.items;
    size_t surplus = record->piece_count - dialect->piece_count;
    const uint8_t *ways = count_ways(splitter, record->piece_count, surplus);

    if (ways[surplus] != 1)
        return;
    for (size_t field = 0, first = 0; field < dialect->piece_count; field++) {
        size_t merges = 0;

        while (!can_be_field(dialect, &pieces[first], merges) ||
               ways[(first + merges + 1) * WAYS_ROW + surplus - merges] == 0)
            merges++;
        struct piece piece = pieces[first];
        if (merges > 0) {
            piece.text.size = (size_t)(closing_quote(dialect, &pieces[first + merges]) - piece.text.data);
            piece.has_strays = !record_text_is_doubled(dialect, piece.text);
            piece.has_pairs = !piece.has_strays;
        }
        pieces[field] = piece;
        first += merges + 1;
        surplus -= merges;
    }
    record->piece_count = dialect->piece_count;
}

bool splitter_read(struct splitter *splitter, struct slice bytes, bool at_end, struct record *record)
{
    const struct dialect *dialect = splitter->dialect;

    if (!record_read(dialect, bytes, at_end, splitter->pieces, record))
        return false;
    if (is_undoubled(dialect) && record->fault == RECORD_WHOLE &&
        record->piece_count > dialect->piece_count && record->piece_count <= splitter->pieces.capacity)
        merge_pieces(splitter, record);
    return true;
}

/* As MySQL and others write a quote inside a value. */
static bool looks_escaped(const struct dialect *dialect, struct slice text)
{
    const uint8_t escape[] = {'\\', dialect->quote.bytes[0]};

    return dialect->encoding->keeps_ascii && memmem(text.data, text.size, escape, sizeof escape);
}

/* High Performance Unload doubles the quotes in bit data even where it does not in text. */
bool splitter_is_ambiguous(const struct splitter *splitter, const struct piece *piece, bool is_raw)
{
    const struct dialect *dialect = splitter->dialect;

    if (dialect->quoting == QUOTES_UNSEEN)
        return record_text_is_enclosed(dialect, piece->text);
    if (!is_undoubled(dialect))
        return false;
    if (!piece->quoted)
        return record_text_has_quote(dialect, piece->text);
    return dialect->quoting == QUOTES_SEEN_UNDOUBLED && !is_raw &&
           (piece->has_pairs || (piece->has_strays && looks_escaped(dialect, piece->text)));
}

const struct field *splitter_fields(struct splitter *splitter, const struct assembler *assembler)
{
    const struct dialect *dialect = splitter->dialect;
    const struct piece *pieces = splitter->pieces.items;
    struct slice last = pieces[dialect->piece_count - 1].text;

    splitter->undoubled.size = 0;
    if (dialect_is_quoted(dialect))
        buffer_reserve(&splitter->undoubled, (size_t)(last.data + last.size - pieces[0].text.data));
    for (size_t i = 0; i < assembler->step_count; i++) {
        const struct piece *piece = &pieces[assembler->steps[i].field];
        struct field *field = &splitter->fields[assembler->steps[i].field];

        *field = (struct field){piece->text, .literal = piece->quoted};
        if (piece->has_pairs && dialect->quoting != QUOTES_UNDOUBLED)
            field->text = record_undouble(dialect, piece->text, &splitter->undoubled);
    }
    return splitter->fields;
}
