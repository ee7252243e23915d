#include "format/specifier.h"

#include <ctype.h>
#include <libxml/parser.h>

#define LONGEST_SPECIFIER 8192
#define LONGEST_EXTENSION 4
#define MOST_DIGITS 18

static bool read_number(struct slice text, uint64_t *number)
{
    *number = 0;
    for (size_t i = 0; i < text.size; i++) {
        if (!isdigit(text.data[i]) || i == MOST_DIGITS)
            return false;
        *number = *number * 10 + (uint64_t)(text.data[i] - '0');
    }
    return text.size > 0;
}

/* Takes the last dot and what follows it off `text`. */
static struct slice take_ending(struct slice *text)
{
    const uint8_t *dot = memrchr(text->data, '.', text->size);

    if (!dot)
        return (struct slice){text->data, 0};
    struct slice ending = slice_after(*text, (size_t)(dot - text->data) + 1);
    text->size -= ending.size + 1;
    return ending;
}

static bool has_letter(struct slice text)
{
    for (size_t i = 0; i < text.size; i++)
        if (isalpha(text.data[i]))
            return true;
    return false;
}

/* A name with an extension, such as t.del.001.lob, or as older versions write them, t.del.001. */
static bool is_file_name(struct slice name)
{
    struct slice ending = take_ending(&name);
    uint64_t sequence;

    if (read_number(ending, &sequence))
        return ending.size == 3 && ending.data[0] == '0' && has_letter(name);
    return ending.size > 0 && ending.size <= LONGEST_EXTENSION && isalpha(ending.data[0]) &&
           !memchr(ending.data, '/', ending.size) && !memchr(ending.data, ' ', ending.size);
}

static bool read_location(struct specifier *specifier, struct slice text, bool any_name)
{
    text.size--;
    struct slice size = take_ending(&text);
    struct slice offset = take_ending(&text);

    specifier->null = slice_equals(size, slice_of("-1"));
    if ((!specifier->null && !read_number(size, &specifier->size)) ||
        !read_number(offset, &specifier->offset) || memmem(text.data, text.size, "://", strlen("://")) ||
        !(any_name || is_file_name(text)))
        return false;
    buffer_append(&specifier->name, text.data, text.size);
    return true;
}

static bool read_attribute_number(xmlNode *element, const char *name, uint64_t *number)
{
    xmlChar *value = xmlGetProp(element, (const xmlChar *)name);
    bool valid = !value || read_number(slice_of((const char *)value), number);

    xmlFree(value);
    return valid;
}

static void read_element(struct specifier *specifier, struct slice text)
{
    xmlDoc *document = xmlReadMemory((const char *)text.data, (int)text.size, NULL, "UTF-8",
                                     XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING);
    xmlNode *element = document ? xmlDocGetRootElement(document) : NULL;
    xmlChar *name = element ? xmlGetProp(element, (const xmlChar *)"FIL") : NULL;

    specifier->xml = true;
    specifier->size = SPECIFIER_TO_END;
    specifier->malformed = !name || !read_attribute_number(element, "OFF", &specifier->offset) ||
                           !read_attribute_number(element, "LEN", &specifier->size);
    if (name)
        buffer_append_text(&specifier->name, (const char *)name);
    xmlFree(name);
    xmlFreeDoc(document);
}

/* libxml2 has to be set up before threads use it. */
__attribute__((constructor)) static void set_up_xml(void)
{
    xmlInitParser();
}

bool specifier_read(struct specifier *specifier, struct slice text, bool any_name)
{
    specifier->name.size = 0;
    *specifier = (struct specifier){.name = specifier->name};
    if (text.size == 0 || text.size > LONGEST_SPECIFIER)
        return false;
    if (text.data[text.size - 1] == '/')
        return read_location(specifier, text, any_name);
    if (!slice_starts_with(text, slice_of("<XDS ")) || !memmem(text.data, text.size, "FIL", strlen("FIL")))
        return false;
    read_element(specifier, text);
    return true;
}
