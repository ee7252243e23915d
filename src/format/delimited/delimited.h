/* Delimited text, as the files of this folder share it.
 *
 * settle.c works out the dialect and the mapping from the head. cut.c and parse.c then walk the records in
 * the same way: with a scanner while they are regular, and with record.c for each one that is not. */
#ifndef PARBCP_FORMAT_DELIMITED_DELIMITED_H
#define PARBCP_FORMAT_DELIMITED_DELIMITED_H

#include "format/delimited/record.h"
#include "format/head.h"
#include "format/mapping.h"
#include "format/operations.h"

struct delimited {
    struct format format;
    const struct columns *table;
    const struct input *input;
    bool needs_last_line_end;
    struct settings settings;
    struct dialect dialect;
    struct mapping mapping;
    struct buffer header;
    struct slice names;    /* the part of it that names several columns, without the line end; or nothing */
    struct symbol mark;    /* the byte order mark that the file began with, or nothing */
    size_t empty_row_size; /* of a line of only delimiters below a header, without its end; or SIZE_MAX */
    char *description;
    char *signature;
    char *form;
};

/* Whether a line, without its end, is the header again, as where files were joined. The later file may have
 * brought a byte order mark of up to 4 bytes. */
static inline bool delimited_repeats_header(const struct delimited *format, struct slice line)
{
    size_t surplus = line.size - format->names.size;

    return __builtin_expect(surplus <= 4 && format->names.size > 0, 0) &&
           slice_equals(slice_after(line, surplus), format->names) &&
           (surplus == 0 || head_mark_size(line) == surplus);
}

/* Whether a line begins with the file's byte order mark again, which would become part of its first value. */
static inline bool delimited_repeats_mark(const struct delimited *format, struct slice line)
{
    return __builtin_expect(format->mark.size > 0, 0) && line.data[0] == format->mark.bytes[0] &&
           slice_starts_with(line, symbol_slice(&format->mark));
}

bool delimited_cut(const struct format *format, struct window window, uint64_t line, uint64_t most_records,
                   size_t most_bytes, struct cut *cut, struct error *error);

bool delimited_cut_lines(const struct format *format, struct window window, uint64_t line,
                         uint64_t most_lines, struct cut *cut, struct error *error);
void delimited_show(const struct format *format, struct slice bytes, struct buffer *out);

struct parser *delimited_parser_new(const struct format *format);
void delimited_parser_free(struct parser *parser);
bool delimited_convert(struct parser *parser, struct block block, uint64_t most_rows, struct row_sink *sink,
                       struct parse_result *result, struct error *error);

#endif
