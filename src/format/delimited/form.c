#include "format/delimited/form.h"

#include <ctype.h>
#include <stdlib.h>

#define DELIMITER_KEY "delimiter=0x"
#define QUOTED " quoted"
#define TRAILING " trailing"
#define GENERATED " generated"
#define HEX_BASE 16

char *form_spell(const struct form *form)
{
    struct buffer out = {0};

    buffer_append_text(&out, DELIMITER_KEY);
    for (size_t i = 0; i < form->delimiter.size; i++)
        buffer_printf(&out, "%02X", form->delimiter.bytes[i]);
    buffer_printf(&out, "%s%s%s", form->quoted ? QUOTED : "", form->trailing ? TRAILING : "",
                  form->holds_generated ? GENERATED : "");
    return buffer_take_text(&out);
}

static bool take_word(const char **text, const char *word)
{
    bool found = strncmp(*text, word, strlen(word)) == 0;

    *text += found ? strlen(word) : 0;
    return found;
}

bool form_read(struct form *form, const char *text)
{
    *form = (struct form){.delimiter.encoded = true};
    if (!text || !take_word(&text, DELIMITER_KEY))
        return false;
    for (; form->delimiter.size < SYMBOL_LIMIT && isxdigit((uint8_t)text[0]) && isxdigit((uint8_t)text[1]);
         text += 2)
        form->delimiter.bytes[form->delimiter.size++] =
            (uint8_t)strtoul((char[]){text[0], text[1], '\0'}, NULL, HEX_BASE);
    form->quoted = take_word(&text, QUOTED);
    form->trailing = take_word(&text, TRAILING);
    form->holds_generated = take_word(&text, GENERATED);
    return form->delimiter.size > 0 && *text == '\0';
}
