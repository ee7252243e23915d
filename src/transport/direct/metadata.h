/* COLMETADATA: how the server describes a result's columns, and how a bulk insert describes its own
 * ([MS-TDS] 2.2.7.4). */
#ifndef PARBCP_TRANSPORT_DIRECT_METADATA_H
#define PARBCP_TRANSPORT_DIRECT_METADATA_H

#include "transport/direct/fields.h"
#include "value/wire.h"

/* What the server says of a column beyond struct column. */
struct column_form {
    struct wire_layout layout;
    uint16_t flags;
    uint32_t declared_size;
    uint8_t collation[COLLATION_SIZE];
    struct buffer table; /* in UTF-16, for text, ntext and image */
};

struct metadata {
    struct columns columns;
    struct column_form *forms;
};

/* Reads the token after its first byte, replacing what `metadata` held. Returns false if it is malformed;
 * either way the result means nothing if `fields` ran out. */
bool metadata_read(struct fields *fields, struct metadata *metadata);
void metadata_free(struct metadata *metadata);

/* Appends the description of a bulk insert's column, whose values are made for `column` and which the
 * server described with `form`. Returns false if the name is not UTF-8. */
bool metadata_put_column(struct buffer *out, const struct column *column, const struct column_form *form);

#endif
