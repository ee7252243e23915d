#include "base/sql.h"

static void append_enclosed(struct buffer *sql, const char *opening, const char *text, char closing)
{
    buffer_append_text(sql, opening);
    for (const char *at = text; *at; at++) {
        buffer_append_byte(sql, (uint8_t)*at);
        if (*at == closing)
            buffer_append_byte(sql, (uint8_t)closing);
    }
    buffer_append_byte(sql, (uint8_t)closing);
}

void sql_append_name(struct buffer *sql, const char *name)
{
    append_enclosed(sql, "[", name, ']');
}

void sql_append_string(struct buffer *sql, const char *text)
{
    append_enclosed(sql, "N'", text, '\'');
}
