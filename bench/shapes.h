/* The tables and file layouts that the benchmarks and the demo load. */
#ifndef PARBCP_BENCH_SHAPES_H
#define PARBCP_BENCH_SHAPES_H

#include "fields.h"

enum shape_form {
    FORM_DELIMITED,
    FORM_IXF,
    FORM_UNLOAD,
};

struct shape {
    const char *name;
    const char *summary;
    const struct field *fields; /* ends with one that has no name */
    unsigned columns;           /* if not 0, the fields after the first repeat until there are so many */
    char delimiter;
    enum shape_form form;
    bool quoted;
    bool db2_dates;
    unsigned files;     /* if not 0, the data is a folder of so many files */
    unsigned bad_every; /* if not 0, one row in so many has a value that does not fit */
};

/* Ends with one that has no name. */
extern const struct shape shapes[];

/* NULL if there is none of that name. */
const struct shape *shape_find(const char *name);

size_t shape_column_count(const struct shape *shape);

/* The field of the next column. The first column has shape->fields. */
const struct field *shape_field_after(const struct shape *shape, const struct field *field);

#endif
