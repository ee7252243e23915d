/* Random field text, one writer per spelling. The same seed gives the same bytes on every machine. */
#ifndef PARBCP_BENCH_FIELDS_H
#define PARBCP_BENCH_FIELDS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"

struct generator {
    struct buffer text; /* writers append here */
    uint64_t seed;
    uint64_t draws;
    uint64_t rows; /* written so far, bad ones included */
    unsigned year; /* the first that dates fall in */
};

struct field;
typedef void field_writer(struct generator *generator, const struct field *field);

struct field {
    const char *name;
    const char *type; /* in T-SQL */
    field_writer *write;
    uint64_t low, high;       /* inclusive; each writer says of what */
    const char *const *words; /* ends with NULL */
    unsigned null_percent;
    bool quoted;     /* in the shapes that have quotes */
    const char *bad; /* text that does not fit the type, for a bad row */
};

/* From `low` to `high`, inclusive. */
uint64_t field_draw(struct generator *generator, uint64_t low, uint64_t high);

field_writer field_serial;        /* 1, 2, 3, each on `high` rows running */
field_writer field_yearly_serial; /* the year, then nine digits that count from `low` */
field_writer field_integer;       /* the value */
field_writer field_cents;         /* the value in hundredths: 17954.55 */
field_writer field_db2_decimal;   /* the same, signed and filled with zeros to 31 digits */
field_writer field_fraction;      /* significant digits: -273.1500271 */
field_writer field_scientific;    /* significant digits: +1.23450000000000E+002 */
field_writer field_iso_date;      /* years after the first: 1996-03-13 */
field_writer field_db2_date;      /* the same: 19960313 */
field_writer field_db2_timestamp; /* the same: 1996-03-13-10.33.02.434000 */
field_writer field_choice;        /* one of the words */
field_writer field_sentence;      /* bytes at most; words with blanks between, and always at least one */

#endif
