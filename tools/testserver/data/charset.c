#include "data/charset.h"

#include <iconv.h>
#include <stdio.h>

#include "base/memory.h"

#define MOST_GROWTH 3
#define FIRST_PRINTABLE_LATIN 0xA0
#define CONTROL_LEAD_BYTE 0xC2

struct converter {
    int code_page;
    bool encodes;
    iconv_t handle;
};

static _Thread_local struct converter *converters;
static _Thread_local size_t converter_count;

static iconv_t converter_for(int code_page, bool encodes)
{
    char name[16];

    for (size_t i = 0; i < converter_count; i++)
        if (converters[i].code_page == code_page && converters[i].encodes == encodes)
            return converters[i].handle;
    if (code_page == CODE_PAGE_UTF16 || code_page == CODE_PAGE_UTF8)
        snprintf(name, sizeof name, "%s", code_page == CODE_PAGE_UTF8 ? "UTF-8" : "UTF-16LE");
    else
        snprintf(name, sizeof name, "CP%d", code_page);

    iconv_t handle = encodes ? iconv_open(name, "UTF-8") : iconv_open("UTF-8", name);
    if ((intptr_t)handle == -1) {
        fprintf(stderr, "tds-testserver: iconv does not know %s\n", name);
        abort();
    }
    converters = memory_room_for_next(converters, converter_count, sizeof *converters);
    converters[converter_count++] = (struct converter){code_page, encodes, handle};
    return handle;
}

/* Converts as much as can be converted, and returns the rest. */
static struct slice convert_start(int code_page, bool encodes, struct slice in, struct buffer *out)
{
    if (code_page != CODE_PAGE_UTF16 && charset_is_ascii(in)) {
        buffer_append(out, in.data, in.size);
        return (struct slice){0};
    }

    iconv_t handle = converter_for(code_page, encodes);
    size_t room = in.size * MOST_GROWTH;
    char *from = (char *)in.data;
    char *to = (char *)buffer_reserve(out, room);

    iconv(handle, &from, &in.size, &to, &room);
    iconv(handle, NULL, NULL, &to, &room);
    out->size = (size_t)((uint8_t *)to - out->data);
    return (struct slice){(const uint8_t *)from, in.size};
}

/* Windows maps the gaps in its single-byte code pages to the control characters of the same number. */
static bool is_gap(int code_page, uint32_t character)
{
    return code_page > CODE_PAGE_UTF16 && code_page != CODE_PAGE_UTF8 && character < FIRST_PRINTABLE_LATIN &&
           character >= 0x80;
}

void charset_decode(int code_page, struct slice bytes, struct buffer *out)
{
    while (bytes.size > 0 && (bytes = convert_start(code_page, false, bytes, out)).size > 0) {
        if (is_gap(code_page, bytes.data[0]))
            buffer_append(out, (uint8_t[]){CONTROL_LEAD_BYTE, bytes.data[0]}, 2);
        else
            buffer_append_byte(out, '?');
        bytes = slice_after(bytes, code_page == CODE_PAGE_UTF16 && bytes.size > 1 ? 2 : 1);
    }
}

void charset_encode(int code_page, struct slice text, struct buffer *out)
{
    while (text.size > 0 && (text = convert_start(code_page, true, text, out)).size > 0) {
        uint32_t character = charset_next(&text);

        buffer_append_byte(out, is_gap(code_page, character) ? (uint8_t)character : '?');
        if (code_page == CODE_PAGE_UTF16)
            buffer_append_byte(out, 0);
    }
}

bool charset_is_ascii(struct slice text)
{
    uint8_t bits = 0;

    for (size_t i = 0; i < text.size; i++)
        bits |= text.data[i];
    return bits < 0x80;
}

uint32_t charset_next(struct slice *text)
{
    uint32_t character = text->data[0];
    size_t size = character < 0xC0 ? 1 : character < 0xE0 ? 2 : character < 0xF0 ? 3 : 4;

    if (size > text->size)
        size = 1;
    if (size > 1)
        character &= 0x7FU >> size;
    for (size_t i = 1; i < size; i++)
        character = character << 6 | (text->data[i] & 0x3FU);
    *text = slice_after(*text, size);
    return character;
}

void charset_release(void)
{
    while (converter_count > 0)
        iconv_close(converters[--converter_count].handle);
    free(converters);
    converters = NULL;
}
