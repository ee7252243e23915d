/* Delimited text, as the files of this folder share it.
 *
 * settle.c works out the dialect and the mapping from the head. cut.c and parse.c then walk the records in
 * the same way: with a scanner while they are regular, and with record.c for each one that is not. */
#ifndef PARBCP_FORMAT_DELIMITED_DELIMITED_H
#define PARBCP_FORMAT_DELIMITED_DELIMITED_H

#include "format/delimited/record.h"
#include "format/mapping.h"
#include "format/operations.h"

struct delimited {
    struct format format;
    const struct columns *table;
    const struct input *input;
    struct settings settings;
    struct dialect dialect;
    struct mapping mapping;
    struct buffer header;
    char *description;
    char *signature;
};

bool delimited_cut(const struct format *format, struct window window, uint64_t line, uint64_t most_records,
                   size_t most_bytes, struct cut *cut, struct error *error);

struct parser *delimited_parser_new(const struct format *format);
void delimited_parser_free(struct parser *parser);
bool delimited_convert(struct parser *parser, struct block block, uint64_t most_rows, struct row_sink *sink,
                       struct parse_result *result, struct error *error);

#endif
