#include "verify/differences.h"

#include <inttypes.h>

#include "base/memory.h"
#include "base/text.h"
#include "value/utf8.h"
#include "verify/hashing.h"
#include "verify/sheet.h"

#define MOST_LISTED 20
#define SHOWN_BYTES 80
#define SHOWN_BEFORE_DIFFERENCE 30

enum kind {
    KIND_CHANGED,
    KIND_MISSING,
    KIND_DOUBLED,
    KIND_EXTRA,
};

static const struct {
    const char *name;
    const char *sentence;
} kinds[] = {
    [KIND_CHANGED] = {"changed", "differs"},
    [KIND_MISSING] = {"missing", "is missing from the table"},
    [KIND_DOUBLED] = {"doubled", "is in the table once too often"},
    [KIND_EXTRA] = {"extra", "is in the table, but not among the inputs' rows"},
};

struct difference {
    enum kind kind;
    struct origin origin;
    const struct kept_row *rows[SIDE_COUNT]; /* one may be NULL */
};

struct listing {
    struct comparison *comparison;
    struct hashing hashing;
    struct difference *items;
    size_t count;
};

static void add(struct listing *listing, struct difference difference)
{
    listing->items = memory_room_for_next(listing->items, listing->count, sizeof difference);
    listing->items[listing->count++] = difference;
}

/* Of rows that are all alike, the inputs' come first. Lists those that one side has more of. */
static void add_surplus(struct listing *listing, struct kept_row *const *rows, size_t count)
{
    size_t in_inputs = 0;

    while (in_inputs < count && rows[in_inputs]->origin.input)
        in_inputs++;
    for (size_t i = count - in_inputs; i < in_inputs; i++)
        add(listing, (struct difference){KIND_MISSING, rows[i]->origin, {rows[i], NULL}});
    for (size_t i = 2 * in_inputs; i < count; i++)
        add(listing,
            (struct difference){in_inputs ? KIND_DOUBLED : KIND_EXTRA, rows[0]->origin, {NULL, rows[i]}});
}

/* Among one key's differences, from `first` on, a missing row and an extra one are one row that changed. */
static void pair_up(struct listing *listing, size_t first)
{
    struct difference *items = listing->items;
    size_t extra = first;
    size_t kept = first;

    for (size_t i = first; i < listing->count; i++) {
        if (items[i].kind != KIND_MISSING)
            continue;
        while (extra < listing->count && (items[extra].rows[SIDE_INPUTS] || !items[extra].rows[SIDE_TABLE]))
            extra++;
        if (extra == listing->count)
            break;
        items[i].kind = KIND_CHANGED;
        items[i].rows[SIDE_TABLE] = items[extra].rows[SIDE_TABLE];
        items[extra].rows[SIDE_TABLE] = NULL;
    }
    for (size_t i = first; i < listing->count; i++) {
        if (items[i].rows[SIDE_INPUTS] || items[i].rows[SIDE_TABLE])
            items[kept++] = items[i];
    }
    listing->count = kept;
}

static void find_all(struct listing *listing, const struct collection *collection)
{
    struct kept_row *const *rows = collection->rows;
    size_t first_of_key = 0;

    for (size_t first = 0, end = 1; end <= collection->count; end++) {
        bool key_ends = end == collection->count || rows[end]->key != rows[first]->key;

        if (!key_ends && rows[end]->hash == rows[first]->hash)
            continue;
        add_surplus(listing, rows + first, end - first);
        first = end;
        if (key_ends) {
            pair_up(listing, first_of_key);
            first_of_key = listing->count;
        }
    }
}

static int compare_differences(const void *left, const void *right)
{
    return origin_compare(((const struct difference *)left)->origin,
                          ((const struct difference *)right)->origin);
}

static bool differs_in(struct listing *listing, const struct difference *difference, size_t column)
{
    return difference->rows[SIDE_INPUTS] && difference->rows[SIDE_TABLE] &&
           hashing_value(&listing->hashing, column, &difference->rows[SIDE_INPUTS]->cells[column]) !=
               hashing_value(&listing->hashing, column, &difference->rows[SIDE_TABLE]->cells[column]);
}

/* Appends a value's text from its byte `start` on, and returns the whole for the report. */
static json_t *show_value(struct buffer *line, const struct column *column, bool null, struct slice text,
                          size_t start)
{
    const char *quote = column_is_text(column) ? "\"" : "";

    if (null) {
        buffer_append_text(line, "NULL");
        return json_null();
    }
    buffer_printf(line, "%s%s", start > 0 ? "..." : "", quote);
    text_append_printable(line, slice_after(text, start), SHOWN_BYTES);
    buffer_append_text(line, quote);
    return sheet_report_value(text);
}

static void print_cell(struct buffer *text, const struct column *column, struct cell cell)
{
    buffer_reserve(text, 0);
    if (!cell.null)
        canonical_print(column, cell.bytes, text);
}

/* Where to start showing two long values so that their first difference can be seen. */
static size_t start_of_interest(struct slice left, struct slice right)
{
    size_t same = 0;

    while (same < left.size && same < right.size && left.data[same] == right.data[same])
        same++;
    if (same < SHOWN_BYTES - SHOWN_BEFORE_DIFFERENCE)
        return 0;
    return utf8_whole_characters((struct slice){left.data, same - SHOWN_BEFORE_DIFFERENCE});
}

static json_t *show_change(const struct listing *listing, const struct difference *difference, size_t index)
{
    const struct column *column = &listing->hashing.table->items[index];
    struct cell in_input = difference->rows[SIDE_INPUTS]->cells[index];
    struct cell in_table = difference->rows[SIDE_TABLE]->cells[index];
    struct buffer input_text = {0};
    struct buffer table_text = {0};
    struct buffer line = {0};

    print_cell(&input_text, column, in_input);
    print_cell(&table_text, column, in_table);

    size_t start = start_of_interest(buffer_slice(&input_text), buffer_slice(&table_text));
    json_t *change = json_pack("{s:o}", "name", json_text(column->name));
    json_object_set_new(change, "input",
                        show_value(&line, column, in_input.null, buffer_slice(&input_text), start));
    buffer_append_text(&line, " in the input, ");
    json_object_set_new(change, "table",
                        show_value(&line, column, in_table.null, buffer_slice(&table_text), start));
    task_summarize(listing->comparison->load->task, "    %s: %s in the table", column->name,
                   buffer_text(&line));
    buffer_free(&input_text);
    buffer_free(&table_text);
    buffer_free(&line);
    return change;
}

static json_t *show_key(const struct listing *listing, const struct kept_row *row, struct buffer *line)
{
    struct selection key = listing->comparison->key;
    json_t *values = json_object();

    for (size_t i = 0; i < key.count; i++) {
        const struct column *column = &listing->hashing.table->items[key.items[i]];
        struct cell cell = row->cells[key.items[i]];
        struct buffer text = {0};

        print_cell(&text, column, cell);
        buffer_printf(line, "%s%s = ", i > 0 ? ", " : "", column->name);
        json_object_set_new(values, column->name,
                            show_value(line, column, cell.null, buffer_slice(&text), 0));
        buffer_free(&text);
    }
    return values;
}

static json_t *show_difference(struct listing *listing, const struct difference *difference)
{
    struct selection columns = listing->comparison->columns;
    struct origin origin = difference->origin;
    const char *file = origin.input ? origin.input->input->name : NULL;
    json_t *changes = json_array();
    struct buffer line = {0};

    if (file)
        buffer_printf(&line, "%s:%" PRIu64 ": ", file, origin.line);

    json_t *key =
        show_key(listing, difference->rows[difference->rows[SIDE_INPUTS] ? SIDE_INPUTS : SIDE_TABLE], &line);
    task_summarize(listing->comparison->load->task, "  %s %s", buffer_text(&line),
                   kinds[difference->kind].sentence);
    buffer_free(&line);
    for (size_t i = 0; i < columns.count; i++) {
        if (differs_in(listing, difference, columns.items[i]))
            json_array_append_new(changes, show_change(listing, difference, columns.items[i]));
    }
    return json_pack("{s:s, s:o, s:o, s:o, s:o}", "kind", kinds[difference->kind].name, "file",
                     json_text(file), "line", file ? json_integer((json_int_t)origin.line) : json_null(),
                     "key", key, "columns", changes);
}

static void blame_columns(struct listing *listing)
{
    struct comparison *comparison = listing->comparison;

    for (size_t i = 0; i < comparison->columns.count; i++) {
        size_t column = comparison->columns.items[i];

        for (size_t n = 0; n < listing->count && !comparison->column_differs[column]; n++) {
            if (differs_in(listing, &listing->items[n], column))
                comparison_blame(comparison, column);
        }
    }
}

size_t differences_list(struct collection *collection)
{
    struct listing listing = {.comparison = collection->comparison};
    struct load *load = listing.comparison->load;
    json_t *reported = json_array();

    hashing_open(&listing.hashing, &load->table.columns);
    collection_settle(collection);
    find_all(&listing, collection);
    if (listing.count > 0) {
        qsort(listing.items, listing.count, sizeof *listing.items, compare_differences);
        listing.comparison->differs = true;
        blame_columns(&listing);
        task_summarize(load->task, "%s", "");
        task_summarize(load->task, "Rows that differ:");
    }
    for (size_t i = 0; i < listing.count && i < MOST_LISTED; i++)
        json_array_append_new(reported, show_difference(&listing, &listing.items[i]));
    if (listing.count > MOST_LISTED)
        task_summarize(load->task, "  And %zu more.", listing.count - MOST_LISTED);
    json_object_set_new(load->task->report, "differences", reported);
    hashing_close(&listing.hashing);
    free(listing.items);
    return listing.count;
}
