/* A record's pieces, and the fields that they stand for once quotes are dealt with. Belongs to one thread. */
#ifndef PARBCP_FORMAT_DELIMITED_SPLITTER_H
#define PARBCP_FORMAT_DELIMITED_SPLITTER_H

#include "format/assembly.h"
#include "format/delimited/record.h"

/* How many delimiters may follow undoubled quotes inside the values of one record. */
#define SPLITTER_MOST_MERGES 32

struct splitter {
    const struct dialect *dialect;
    struct pieces pieces;
    struct field *fields;
    struct buffer undoubled;
    struct buffer ways;
};

void splitter_open(struct splitter *splitter, const struct dialect *dialect);
void splitter_close(struct splitter *splitter);

/* As record_read, keeping the pieces. Where quotes are not doubled, a quote and a delimiter inside a value
 * make surplus pieces; they are merged if just one way of doing so gives the table's number of fields. */
bool splitter_read(struct splitter *splitter, struct slice bytes, bool at_end, struct record *record);

/* Whether nothing says if the piece's quotes are part of its value. */
bool splitter_is_ambiguous(const struct splitter *splitter, const struct piece *piece, bool is_raw);

/* The fields of the pieces in hand, which are as many as a whole record's, for the assembler's steps. They
 * last until the next call. */
const struct field *splitter_fields(struct splitter *splitter, const struct assembler *assembler);

#endif
