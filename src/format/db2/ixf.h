/* PC/IXF: a chain of records, each six digits of length, a type letter and its content. The header, table and
 * column records come first, and then each row's data records. Application records may stand anywhere. */
#ifndef PARBCP_FORMAT_DB2_IXF_H
#define PARBCP_FORMAT_DB2_IXF_H

#include "format/db2/field.h"
#include "value/digits.h"

#define IXF_LENGTH_DIGITS 6
#define IXF_TYPE_OFFSET 6
#define IXF_DATA_OFFSET 14
#define IXF_SUBTYPE_OFFSET 19 /* in an application record */

/* An error file grows for as long as the load runs, so it has no end record. This stands before its rows
 * and says so. */
#define IXF_OPEN_END_RECORD "000014APARBCP      R"

struct ixf_header {
    struct db2_layout layout;
    size_t size; /* up to the end of the last column record */
    unsigned code_page;
    bool may_cut_lobs; /* some are inline, in less room than their column had */
};

/* Whether an input that starts with these bytes is an IXF file. */
bool ixf_is_recognised(struct slice head);

/* `encoding`, unless NULL, takes the place of the file's code pages for all text but GRAPHIC. The layout
 * needs db2_layout_free even after a failure. */
bool ixf_header_read(struct ixf_header *header, struct slice head, const struct encoding *encoding,
                     struct error *error);

/* The whole size of the record at `from`, which is padded, or 0 if no record starts there. */
static inline size_t ixf_record_size(const uint8_t *from)
{
    uint64_t digits = digits_load(from) << 8 * (DIGITS_PER_WORD - IXF_LENGTH_DIGITS);

    return digits_are_valid(digits) && digits != 0 ? IXF_LENGTH_DIGITS + digits_join(digits) : 0;
}

#endif
