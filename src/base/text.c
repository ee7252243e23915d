#include "base/text.h"

#include <iconv.h>
#include <unictype.h>
#include <unistr.h>

static bool is_harmless(ucs4_t character)
{
    return !uc_is_cntrl(character) && !uc_is_property_bidi_control(character);
}

void text_append_printable(struct buffer *out, struct slice text, size_t limit)
{
    size_t done = 0;

    while (done < text.size && done < limit) {
        ucs4_t character;
        int size = u8_mbtoucr(&character, text.data + done, text.size - done);

        if (size > 0 && is_harmless(character)) {
            buffer_append(out, text.data + done, (size_t)size);
            done += (size_t)size;
        } else {
            buffer_printf(out, "\\x%02X", text.data[done++]);
        }
    }
    if (done < text.size)
        buffer_append_text(out, "...");
}

static bool append_converted(struct buffer *out, const char *to, const char *from, struct slice text)
{
    iconv_t converter = iconv_open(to, from);
    size_t room = text.size * 2;
    char *input = (char *)text.data;
    char *output = (char *)buffer_reserve(out, room);

    if ((intptr_t)converter == -1)
        return false;
    bool valid = text.size == 0 || iconv(converter, &input, &text.size, &output, &room) != (size_t)-1;
    iconv_close(converter);
    if (valid)
        out->size = (size_t)((uint8_t *)output - out->data);
    return valid;
}

bool text_append_utf16(struct buffer *out, struct slice utf8)
{
    return append_converted(out, "UTF-16LE", "UTF-8", utf8);
}

bool text_append_utf8(struct buffer *out, struct slice utf16)
{
    return append_converted(out, "UTF-8", "UTF-16LE", utf16);
}

char *text_trim(char *text)
{
    static const char blanks[] = " \t\r\n";
    size_t size = strlen(text);

    while (size > 0 && strchr(blanks, text[size - 1]))
        text[--size] = '\0';
    return text + strspn(text, blanks);
}
