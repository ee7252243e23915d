#include "target/name.h"

#include <unistr.h>

#include "base/memory.h"
#include "base/sql.h"

#define MOST_PARTS 3

/* Reads up to the next dot outside brackets or quotes. Returns NULL if they are not closed there. */
static const char *read_part(const char *at, struct buffer *part)
{
    if (*at != '[' && *at != '"') {
        buffer_append(part, at, strcspn(at, "."));
        return at + part->size;
    }

    char closing = *at == '[' ? ']' : '"';
    for (at++; *at; at++) {
        if (*at == closing && *++at != closing)
            return *at == '.' || *at == '\0' ? at : NULL;
        buffer_append_byte(part, (uint8_t)*at);
    }
    return NULL;
}

bool table_name_parse(const char *text, struct table_name *name, struct error *error)
{
    const char *at = u8_check((const uint8_t *)text, strlen(text)) ? NULL : text;

    *name = (struct table_name){0};
    for (int count = 0; at && count < MOST_PARTS; count++, at++) {
        struct buffer part = {0};

        at = read_part(at, &part);
        *name = (struct table_name){name->schema, name->table, part.size ? buffer_take_text(&part) : NULL};
        buffer_free(&part);
        if (!at || *at == '\0') {
            if (at && name->table)
                return true;
            break;
        }
    }
    table_name_free(name);
    return error_set(error, ERROR_USAGE,
                     "%s is not a table's name: write table, schema.table or database.schema.table, with "
                     "[brackets] around a part that holds a dot",
                     text);
}

char *table_name_quote(const char *schema, const char *table)
{
    struct buffer quoted = {0};

    if (schema) {
        sql_append_name(&quoted, schema);
        buffer_append_byte(&quoted, '.');
    }
    sql_append_name(&quoted, table);
    return buffer_take_text(&quoted);
}

void table_name_free(struct table_name *name)
{
    free(name->database);
    free(name->schema);
    free(name->table);
    *name = (struct table_name){0};
}
