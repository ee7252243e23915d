/* What each kind of file format supplies to format.c, which passes the calls of format.h on to it. */
#ifndef PARBCP_FORMAT_OPERATIONS_H
#define PARBCP_FORMAT_OPERATIONS_H

#include "format/format.h"

/* Each member has the contract of its namesake in format.h. */
struct format_operations {
    struct format *(*settle)(const struct format_request *request, struct error *error);
    void (*free)(struct format *format);
    bool (*cut)(const struct format *format, struct window window, uint64_t line, uint64_t most_records,
                size_t most_bytes, struct cut *cut, struct error *error);
    /* NULL where `cut` parts any two lines. */
    bool (*cut_lines)(const struct format *format, struct window window, uint64_t line, uint64_t most_lines,
                      struct cut *cut, struct error *error);
    void (*show)(const struct format *format, struct slice record, struct buffer *out);     /* may be NULL */
    bool (*check_end)(const struct format *format, struct slice last, struct error *error); /* may be NULL */
    struct parser *(*parser_new)(const struct format *format);
    void (*parser_free)(struct parser *parser);
    bool (*convert)(struct parser *parser, struct block block, uint64_t most_rows, struct row_sink *sink,
                    struct parse_result *result, struct error *error);
};

/* A kind's own structures begin with these. */
struct format {
    const struct format_operations *operations;
    struct format_summary summary;
};

struct parser {
    const struct format *format;
};

extern const struct format_operations delimited_operations;
extern const struct format_operations fields_operations;
extern const struct format_operations ixf_operations;
extern const struct format_operations unload_operations;

#endif
