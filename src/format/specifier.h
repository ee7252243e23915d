/* What Db2 writes in place of a value that lies in a side file: a LOB location specifier,
 * name.offset.length/, or an XML data specifier, <XDS FIL='name' OFF='offset' LEN='length' />. */
#ifndef PARBCP_FORMAT_SPECIFIER_H
#define PARBCP_FORMAT_SPECIFIER_H

#include "base/buffer.h"

#define SPECIFIER_TO_END UINT64_MAX

struct specifier {
    struct buffer name; /* the caller's, and reused */
    uint64_t offset;
    uint64_t size;
    bool null;
    bool xml;
    bool malformed; /* an XDS element whose attributes make no sense */
};

/* Whether UTF-8 text that ends in `byte` is worth reading as a specifier. Blanks after one are not looked
 * for, as Db2 writes none. */
static inline bool specifier_may_end_with(uint8_t byte)
{
    return byte == '/' || byte == '>';
}

/* Unless `any_name`, a LOB's file must have a name with an extension, since "v1.2.3/" may well be text. */
bool specifier_read(struct specifier *specifier, struct slice text, bool any_name);

#endif
