/* The table's rows, read in parts over several connections and handed to a visitor. */
#ifndef PARBCP_VERIFY_TABLE_ROWS_H
#define PARBCP_VERIFY_TABLE_ROWS_H

#include "verify/rows.h"

struct table_reading {
    struct row_visitor visitor;
    const struct columns *columns; /* that the visitor's cells are values of */
    struct selection selected;     /* which of them the queries give, in order */
    unsigned parts;
    /* Any thread may call it. */
    void (*append_query)(const void *context, unsigned part, struct buffer *sql);
    const void *context;
};

/* Cells are brought into the wire form of `columns`, whatever the transport delivers. A part whose connection
 * is lost is read again. */
bool table_rows_read(struct load *load, const struct table_reading *reading, struct error *error);

#endif
