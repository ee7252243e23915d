/* Records that are read field by field, as their layout says: native data, and whatever a format file
 * describes. Each record counts as one line. */
#ifndef PARBCP_FORMAT_BCP_FIELDS_H
#define PARBCP_FORMAT_BCP_FIELDS_H

#include "format/bcp/layout.h"
#include "format/operations.h"
#include "value/wire.h"

struct fields_format {
    struct format format;
    const struct columns *table;
    const struct input *input;
    struct settings settings;
    struct settings decoded; /* the same for the assembler, which gets UTF-8 */
    struct file_layout layout;
    struct mapping mapping;
    bool is_text;
    char *description;
    char *signature;
};

enum split {
    SPLIT_RECORD,
    SPLIT_BLANK, /* only line ends, at the end of a text file */
    SPLIT_INCOMPLETE,
    SPLIT_BROKEN, /* the bytes do not have this layout */
};

struct split_record {
    size_t size;
    size_t field; /* the one that is incomplete or broken */
};

/* Reads the record at the start of `bytes`, which are not empty. `cells` has room for each field, or is NULL.
 */
enum split fields_split(const struct fields_format *format, struct slice bytes, bool at_end,
                        struct cell *cells, struct split_record *record);

struct parser *fields_parser_new(const struct format *base);
void fields_parser_free(struct parser *base);
bool fields_convert(struct parser *base, struct block block, uint64_t most_rows, struct row_sink *sink,
                    struct parse_result *result, struct error *error);
void fields_show(const struct format *base, struct slice record, struct buffer *out);

#endif
