#include "azure/token_text.h"

#include <ctype.h>

#include "base/memory.h"
#include "base/small_file.h"
#include "base/text.h"

/* In UTF-16 it has to fit a login message, which stays under 128 KiB. */
#define LONGEST_TOKEN (60 * KIB)

char *token_text_from(struct slice text)
{
    while (text.size > 0 && isspace(text.data[0]))
        text = slice_after(text, 1);
    while (text.size > 0 && isspace(text.data[text.size - 1]))
        text.size--;
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] <= ' ' || text.data[i] > '~')
            return NULL;
    }
    if (text.size == 0 || text.size > LONGEST_TOKEN)
        return NULL;
    return memory_printf("%.*s", (int)text.size, (const char *)text.data);
}

static char *decode(struct slice content)
{
    struct slice mark = slice_of("\xEF\xBB\xBF");
    struct buffer narrow = {0};

    if (content.size > 0 && memchr(content.data, 0, content.size) && text_append_utf8(&narrow, content))
        content = buffer_slice(&narrow);

    char *token =
        token_text_from(slice_starts_with(content, mark) ? slice_after(content, mark.size) : content);
    buffer_free(&narrow);
    return token;
}

char *token_text_read(const char *path, struct error *error)
{
    struct buffer content = {0};
    char *token = NULL;

    if (small_file_read(path, 2 * LONGEST_TOKEN, &content, error) &&
        !(token = decode(buffer_slice(&content))))
        error_set(error, ERROR_USAGE, "it does not hold a token and nothing else, in UTF-8 or UTF-16LE");
    if (!token)
        error->kind = ERROR_USAGE;
    buffer_free(&content);
    return token;
}

void token_text_free(char *token)
{
    if (token)
        explicit_bzero(token, strlen(token));
    free(token);
}
