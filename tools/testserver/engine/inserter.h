/* The one way that rows get into a table, for INSERT, UPDATE and bulk loads: conversion, defaults, identity,
 * constraints and triggers. It runs inside a change (transaction.h), which undoes everything on an error. */
#ifndef TESTSERVER_ENGINE_INSERTER_H
#define TESTSERVER_ENGINE_INSERTER_H

#include "engine/catalog.h"

/* A table, or a view and the table behind it. */
struct target {
    const struct table *named;
    const struct table *stored;
};

bool target_open(struct session *session, const struct name *name, const char *permission,
                 struct target *target);

/* The stored column behind a name. NULL, with an error, if it cannot be written. */
const struct column *target_column(struct session *session, const struct target *target, const char *name);

/* Where one of a row's values goes, and the type it comes in. */
struct inlet {
    const struct column *column;
    struct type type;
};

/* `hints` are bulk hints; `verb` is for messages. */
struct inserter *inserter_open(struct session *session, const struct table *table, const struct inlet *inlets,
                               size_t count, unsigned hints, const char *verb);

/* One value for each inlet. */
bool inserter_add(struct inserter *inserter, const struct value *values);

/* Fails with 4819 unless the rows so far came in this order. */
void inserter_check_order(struct inserter *inserter, const struct expression *order);

/* Checks constraints, fires triggers, and returns the number of rows stored. */
int64_t inserter_close(struct inserter *inserter);

/* Checks the rows after `last_old_row` against the constraints that `filter`, SQLite's SQL, picks from
 * `objects`. */
void constraints_check(struct session *session, const char *filter, store_id last_old_row, const char *verb);

#endif
