/* IXF files for tests, laid out as Db2 writes them. Nothing here comes from the product's own reader. */
#ifndef PARBCP_TESTS_IXF_FILE_H
#define PARBCP_TESTS_IXF_FILE_H

#include "base/buffer.h"

#define IXF_FILE_END "000028ADB2    02.00E20310506070809"

struct ixf_column {
    const char *name;
    unsigned type;
    const char *length; /* five digits, or NULL for blanks */
    unsigned position;
    unsigned record; /* 0 means the first */
    bool nullable;
    unsigned page;
    unsigned double_page;
};

/* The header, table and column records. `columns` ends with one that has no name. */
struct buffer ixf_file_begin(unsigned page, const struct ixf_column *columns);
#define IXF_FILE(page, ...) ixf_file_begin(page, (const struct ixf_column[]){__VA_ARGS__, {0}})

void ixf_file_add(struct buffer *file, unsigned record, struct slice data);
#define IXF_ADD(file, record, literal) \
    ixf_file_add(file, record, (struct slice){(const uint8_t *)(literal), sizeof(literal) - 1})

/* A file for "id int not null, name varchar(40)" with the ids from 1 to `last`, and no end record yet. */
struct buffer ixf_file_of_pairs(unsigned last);

#endif
