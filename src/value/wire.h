/* How values lie in a TDS row. Converters write this form, and transports and checks read it.
 *
 * A row is WIRE_ROW_TOKEN and then one value for each column sent. NOT NULL columns use the bare form
 * where TDS has one. Decimals always take 17 bytes, as SqlClient sends them. xml travels as
 * nvarchar(max), json as UTF-8 varchar(max), CLR types as varbinary. */
#ifndef PARBCP_VALUE_WIRE_H
#define PARBCP_VALUE_WIRE_H

#include "base/bytes.h"
#include "value/column.h"

#define WIRE_ROW_TOKEN 0xD1
#define WIRE_DECIMAL_SIZE 17
#define WIRE_DATE_SIZE 3
#define WIRE_OFFSET_SIZE 2
#define WIRE_GUID_SIZE 16
#define WIRE_SHORT_NULL 0xFFFF
#define WIRE_CHUNKED_NULL UINT64_MAX
#define WIRE_CHUNKED_UNKNOWN_SIZE (UINT64_MAX - 1) /* what SqlClient and FreeTDS announce in bulk rows */
#define WIRE_TEXT_POINTER_SIZE 16
#define WIRE_TEXT_TIMESTAMP_SIZE 8

enum wire_framing {
    WIRE_BARE,         /* `size` bytes; never NULL */
    WIRE_BYTE_SIZED,   /* a size byte, 0 for NULL */
    WIRE_SHORT_SIZED,  /* two size bytes, FFFF for NULL */
    WIRE_CHUNKED,      /* PLP */
    WIRE_TEXT_POINTER, /* text, ntext, image */
    WIRE_LONG_SIZED,   /* four size bytes, 0 for NULL: sql_variant */
};

struct wire_layout {
    enum wire_framing framing;
    unsigned size; /* of a value without its framing, for WIRE_BARE and WIRE_BYTE_SIZED */
};

struct wire_layout wire_layout_of(const struct column *column);

/* The size of a time of day with `scale` fraction digits. */
unsigned wire_time_size(unsigned scale);

/* Writes NULL in any framing but WIRE_BARE, and returns the place after it. */
uint8_t *wire_write_null(enum wire_framing framing, uint8_t *out);

/* One value without its framing. */
struct cell {
    struct slice bytes;
    bool null;
};

/* wire_read_cell for the framings of large values. */
bool wire_read_large_cell(enum wire_framing framing, struct slice *rest, struct cell *cell,
                          struct buffer *spill);

/* Takes one value off the front of `rest`. Returns false, leaving `rest` alone, if it is not all there.
 * A value of several chunks is joined in `spill`, which the cell then points into. */
static inline bool wire_read_cell(struct wire_layout layout, struct slice *rest, struct cell *cell,
                                  struct buffer *spill)
{
    size_t prefix_size = 0;
    size_t size = layout.size;
    bool null = false;

    if (layout.framing == WIRE_BYTE_SIZED) {
        prefix_size = sizeof(uint8_t);
        if (rest->size < prefix_size)
            return false;
        size = rest->data[0];
        null = size == 0;
    } else if (layout.framing == WIRE_SHORT_SIZED) {
        prefix_size = sizeof(uint16_t);
        if (rest->size < prefix_size)
            return false;
        size = bytes_load(rest->data, prefix_size);
        null = size == WIRE_SHORT_NULL;
        size = null ? 0 : size;
    } else if (layout.framing != WIRE_BARE) {
        return wire_read_large_cell(layout.framing, rest, cell, spill);
    }
    if (rest->size < prefix_size + size)
        return false;
    *cell = (struct cell){{rest->data + prefix_size, size}, null};
    *rest = slice_after(*rest, prefix_size + size);
    return true;
}

#endif
