/* The canonical form of values that the server stores parsed, and writes out again in its own way.
 *
 * xml is its nodes, whatever the prefixes, quotes, entities, order of attributes and blanks between tags.
 * json is its values, whatever the blanks, escapes and order of members. A sql_variant is its text. What does
 * not parse is compared as it is written. */
#ifndef PARBCP_VERIFY_DOCUMENT_H
#define PARBCP_VERIFY_DOCUMENT_H

#include "value/column.h"

/* One thread's buffers. {0} is ready for use. */
struct document {
    struct buffer text;
    struct buffer form;
};

/* The result lasts until the next call. */
struct slice document_canonical(struct document *document, const struct column *column, struct slice cell);
void document_free(struct document *document);

#endif
