#include "verify/document.h"

#include <libxml/xmlreader.h>
#include <limits.h>
#include <xxhash.h>

#include "base/json.h"
#include "base/memory.h"
#include "value/canonical.h"
#include "value/character.h"

#define XML_OPTIONS \
    (XML_PARSE_NONET | XML_PARSE_NOCDATA | XML_PARSE_HUGE | XML_PARSE_NOERROR | XML_PARSE_NOWARNING)

static void append_part(struct buffer *out, const xmlChar *part)
{
    buffer_append_text(out, part ? (const char *)part : "");
    buffer_append_byte(out, '\0');
}

static void append_node(struct buffer *out, xmlTextReader *reader)
{
    append_part(out, xmlTextReaderConstNamespaceUri(reader));
    append_part(out, xmlTextReaderConstLocalName(reader));
    append_part(out, xmlTextReaderConstValue(reader));
}

static void append_attributes(struct buffer *out, xmlTextReader *reader)
{
    size_t start = out->size;
    uint64_t sum = 0;

    while (xmlTextReaderMoveToNextAttribute(reader) == 1) {
        if (xmlTextReaderIsNamespaceDecl(reader))
            continue;
        append_node(out, reader);
        sum += XXH3_64bits(out->data + start, out->size - start);
        out->size = start;
    }
    buffer_append(out, &sum, sizeof sum);
}

static bool is_dropped(xmlNode *node)
{
    return xmlIsBlankNode(node) && xmlNodeGetSpacePreserve(node->parent) != 1;
}

/* The column may hold a fragment, so it gets a root. Inside that no DTD can stand, and so no entity. */
static bool read_xml(struct document *document, const struct column *column)
{
    struct buffer *text = &document->text;
    struct buffer *form = &document->form;
    struct slice content = character_skip_preamble(column, buffer_slice(text));
    struct buffer rooted = {0};
    int status = -1;

    buffer_append_text(&rooted, "<root>");
    buffer_append(&rooted, content.data, content.size);
    buffer_append_text(&rooted, "</root>");
    if (rooted.size <= INT_MAX) {
        xmlTextReader *reader = memory_check(
            xmlReaderForMemory((const char *)rooted.data, (int)rooted.size, NULL, "UTF-8", XML_OPTIONS));

        while ((status = xmlTextReaderRead(reader)) == 1) {
            int place[] = {xmlTextReaderDepth(reader), xmlTextReaderNodeType(reader)};

            if (place[1] == XML_READER_TYPE_END_ELEMENT || is_dropped(xmlTextReaderCurrentNode(reader)))
                continue;
            buffer_append(form, place, sizeof place);
            append_node(form, reader);
            append_attributes(form, reader);
        }
        xmlFreeTextReader(reader);
    }
    buffer_free(&rooted);
    return status == 0;
}

static bool read_json(struct document *document)
{
    json_t *value = json_loadb(buffer_text(&document->text), document->text.size, JSON_ALLOW_NUL, NULL);

    if (!value)
        return false;
    json_append_to(&document->form, value, JSON_COMPACT | JSON_SORT_KEYS);
    json_decref(value);
    return true;
}

struct slice document_canonical(struct document *document, const struct column *column, struct slice cell)
{
    document->text.size = 0;
    document->form.size = 0;
    buffer_reserve(&document->text, 0);
    canonical_print(column, cell, &document->text);

    bool parsed = column->type == SQL_XML ? read_xml(document, column)
                                          : column->type == SQL_JSON && read_json(document);
    return buffer_slice(parsed ? &document->form : &document->text);
}

void document_free(struct document *document)
{
    buffer_free(&document->text);
    buffer_free(&document->form);
}
