/* Taking converted rows apart again. */
#ifndef PARBCP_VALUE_ROW_H
#define PARBCP_VALUE_ROW_H

#include "value/order.h"

/* One column's values in some rows, without the NULLs. */
struct row_values {
    size_t column;
    struct slice *first;
    struct slice *end;
};

/* Belongs to one thread. */
struct row_cutter {
    const struct columns *columns;
    struct row_slot *slots; /* one for each column sent */
    size_t sent_count;
    struct cell *cells; /* of the last row, by the table's columns; NULL for those that are not sent */
    size_t *filled;     /* the columns whose cells are not NULL, rising */
    size_t filled_count;
    size_t last_start;           /* where the last row's last value starts, with its framing */
    struct row_values *gathered; /* one for each column sent */

    struct slice *gathered_room;
    uint8_t *null_row;
    struct row_place *places;   /* one for each byte of that */
    struct row_stride *strides; /* the same */
};

/* The arguments outlive the cutter. */
void row_cutter_open(struct row_cutter *cutter, const struct columns *columns, const size_t *sent,
                     size_t sent_count);
void row_cutter_close(struct row_cutter *cutter);

/* Takes one row off the front of `rows`. Returns false, leaving `rows` alone, if it is not all there. */
bool row_cutter_take(struct row_cutter *cutter, struct slice *rows);

/* Takes some whole rows into `gathered`, or returns false if there is none. A cutter that gathers is used for
 * nothing else. */
bool row_cutter_gather(struct row_cutter *cutter, struct slice *rows);

/* Whether whole rows are proven to be in the order of these keys, which are not of (max) types. With
 * `strictly`, no two may have the same. */
bool row_cutter_finds_sorted(struct row_cutter *cutter, struct slice rows, const struct sort_key *keys,
                             size_t key_count, bool strictly);

/* Whether a column is among the `sent` ones. */
bool row_holds(const size_t *sent, size_t sent_count, size_t column);

#endif
