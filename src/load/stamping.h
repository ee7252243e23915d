/* An upsert's rows on their way to its temporary table: each gets its place and its mark (target/changes.h).
 */
#ifndef PARBCP_LOAD_STAMPING_H
#define PARBCP_LOAD_STAMPING_H

#include "load/state.h"
#include "target/changes.h"
#include "value/row.h"

/* For one transaction. {0} is closed. */
struct stamper {
    const struct upsert *upsert;
    struct changes changes;
    struct row_cutter cutter;
    uint32_t place;
    struct buffer pending; /* the start of a row, where a large value streams */
    size_t worth_cutting;
    struct buffer stamped;
};

void stamper_open(struct stamper *stamper, const struct load *load, const struct load_input *input);
void stamper_close(struct stamper *stamper);

/* Gives the rows that `bytes` complete, valid until the next call. With `at_end`, it holds none back. */
struct slice stamper_stamp(struct stamper *stamper, struct slice bytes, bool at_end);

#endif
