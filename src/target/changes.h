/* The T-SQL of an upsert. A transaction bulk loads its rows into a temporary table, each with its place in
 * the input and whether it is a delete, and then leaves the target as applying them one by one would. */
#ifndef PARBCP_TARGET_CHANGES_H
#define PARBCP_TARGET_CHANGES_H

#include "target/table.h"

/* What follows a row's own values: its place as an int, and as a bit whether it is a delete. */
#define CHANGES_PLACE_SIZE 4
#define CHANGES_DELETE_SIZE 1

struct changes {
    const struct table *table;
    const size_t *sent; /* the table's columns that a row holds, rising */
    size_t sent_count;
    const size_t *keys; /* all among `sent` */
    size_t key_count;
    bool has_deletes;

    /* From changes_begin. */
    struct columns staged;
    size_t *staged_sent;
};

/* Makes the temporary table in the open transaction, and gives the bulk insert that fills it. That lasts
 * until changes_free. */
bool changes_begin(struct changes *changes, struct connection *connection, struct bulk_request *request,
                   struct error *error);

/* Applies the rows and drops the temporary table. `complete` is false if some key's last row was neither
 * inserted nor made an update. */
bool changes_apply(const struct changes *changes, struct connection *connection, bool *complete,
                   struct error *error);

void changes_free(struct changes *changes);

#endif
