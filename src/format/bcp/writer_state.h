/* What writer.c works out once for each field, and writer_record.c follows for each row. */
#ifndef PARBCP_FORMAT_BCP_WRITER_STATE_H
#define PARBCP_FORMAT_BCP_WRITER_STATE_H

#include "format/bcp/layout.h"
#include "format/bcp/writer.h"
#include "value/code_page.h"
#include "value/print_scalar.h"

enum way {
    WAY_COPY,    /* the cell's bytes are the field's */
    WAY_PRINT,   /* its UTF-8 text is */
    WAY_RECODE,  /* that text in another encoding */
    WAY_CONVERT, /* the native value that the text converts to */
};

struct output_field {
    const struct file_field *field;
    struct column source;
    enum way way;
    scalar_printer *print; /* set if its text can go straight before the terminator */
    bool copies_ascii;     /* the same for text that is plain */
    const struct code_page *page;
    struct column native;
    struct converter converter;
    const struct symbol *forbidden[2]; /* what would end the field early; NULL ends the list */
};

struct writer {
    struct settings settings;
    struct file_layout layout;
    struct output_field *fields;
    struct symbol line_end; /* as a reader of delimited text looks for it */
    iconv_t encoder;        /* for narrow text; NULL for UTF-8 */
    struct decoder decoder; /* its opposite */
    struct buffer text;
    struct buffer wire;
    struct buffer spill;
    bool has_begun;
};

#endif
