#include "load/advice.h"

#include <inttypes.h>
#include <strings.h>

#include "base/sql.h"
#include "format/mapping.h"

/* Takes `word` off the end of the item, where a blank or a bracket stands before it. */
static bool take_last_word(struct slice *item, const char *word)
{
    size_t size = strlen(word);

    while (item->size > 0 && item->data[item->size - 1] == ' ')
        item->size--;
    if (item->size <= size || !strchr(" ]", item->data[item->size - size - 1]) ||
        strncasecmp((const char *)item->data + item->size - size, word, size) != 0)
        return false;
    item->size -= size;
    return true;
}

static struct slice take_item(const char **list)
{
    const char *start = *list;
    const char *at = start;

    for (bool bracketed = false; *at && (bracketed || *at != ','); at++)
        bracketed = *at == '[' || (bracketed && *at != ']');
    *list = *at ? at + 1 : NULL;
    return (struct slice){(const uint8_t *)start, (size_t)(at - start)};
}

static bool append_order(struct buffer *sql, const char *list, const struct columns *columns,
                         struct error *error)
{
    struct column_finder finder = {.table = columns};
    bool known = true;

    for (const char *before = "ORDER("; list && known; before = ", ") {
        struct slice item = take_item(&list);
        bool descends = !take_last_word(&item, "ASC") && take_last_word(&item, "DESC");
        size_t column = column_finder_find(&finder, item);

        known =
            column != NO_COLUMN || error_set(error, ERROR_USAGE, "ORDER: the table has no column \"%.*s\"",
                                             (int)item.size, (const char *)item.data);
        if (known) {
            buffer_append_text(sql, before);
            sql_append_name(sql, columns->items[column].name);
            buffer_append_text(sql, descends ? " DESC" : " ASC");
        }
    }
    buffer_append_byte(sql, ')');
    column_finder_free(&finder);
    return known;
}

static void append_size(struct buffer *sql, const char *name, uint64_t size)
{
    if (size > 0)
        buffer_printf(sql, "%s%s = %" PRIu64, sql->size ? ", " : "", name, size);
}

bool advice_append(struct buffer *sql, const struct settings *settings, const struct columns *columns,
                   struct error *error)
{
    if (settings->order && !append_order(sql, settings->order, columns, error))
        return false;
    append_size(sql, "ROWS_PER_BATCH", settings->rows_per_batch);
    append_size(sql, "KILOBYTES_PER_BATCH", settings->kilobytes_per_batch);
    return true;
}
