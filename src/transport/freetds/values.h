/* Between a value's bytes in a TDS row and its form in db-lib. Only decimals and the date and time types of
 * SQL Server 2008 differ. */
#ifndef PARBCP_TRANSPORT_FREETDS_VALUES_H
#define PARBCP_TRANSPORT_FREETDS_VALUES_H

#include <sybdb.h>

#include "value/wire.h"

enum value_shape {
    SHAPE_UNSUPPORTED,
    SHAPE_FIXED,
    SHAPE_STRING, /* of text or bytes */
    SHAPE_DECIMAL,
    SHAPE_MOMENT,
};

/* How one column's values convert, worked out once. */
struct value_form {
    enum value_shape shape;
    int library_type;
    unsigned wire_size;
    uint8_t precision;
    uint8_t scale;
    uint8_t magnitude_size; /* of a decimal in db-lib */
    uint8_t time_size;      /* on the wire; 0 for a date */
    uint32_t ticks_per_unit;
    bool has_date;
    bool has_offset;
};

/* Room for any value that is not a string, on either side. */
union value_room {
    DBNUMERIC decimal;
    DBDATETIMEALL moment;
    uint8_t bytes[WIRE_DECIMAL_SIZE];
};

struct value_form value_form_of(const struct column *column);

/* The type that db-lib describes by these two codes. */
bool value_type_from_library(int server_type, int library_type, enum sql_type *type);

/* `wire` holds the form's wire_size bytes. Neither takes strings. */
void value_to_library(const struct value_form *form, const uint8_t *wire, union value_room *library);
void value_from_library(const struct value_form *form, const void *library, uint8_t *wire);

#endif
