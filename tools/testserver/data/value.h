/* A value in the form that SQLite holds it, chosen so that SQLite's order is SQL Server's:
 *
 *   integers, bit, money   integer; money in units of 1/10,000
 *   decimal                16 bytes: the scaled value, big-endian, with the sign bit flipped
 *   real, float            real
 *   dates and times        integer: ticks of 100 ns since 0001-01-01, or since midnight
 *   datetimeoffset         8 bytes of UTC ticks, big-endian, then 2 of minutes
 *   text, xml, json        UTF-8
 *   the rest               the bytes that TDS carries
 *
 * A value does not own its bytes and does not know its type. */
#ifndef TESTSERVER_DATA_VALUE_H
#define TESTSERVER_DATA_VALUE_H

#include "base/slice.h"

enum value_kind {
    VALUE_NULL,
    VALUE_INTEGER,
    VALUE_REAL,
    VALUE_TEXT,
    VALUE_BYTES,
};

struct value {
    enum value_kind kind;
    int64_t integer;
    double real;
    struct slice bytes;
};

static inline struct value value_integer(int64_t integer)
{
    return (struct value){.kind = VALUE_INTEGER, .integer = integer};
}

static inline struct value value_real(double real)
{
    return (struct value){.kind = VALUE_REAL, .real = real};
}

static inline struct value value_text(struct slice text)
{
    return (struct value){.kind = VALUE_TEXT, .bytes = text};
}

static inline struct value value_bytes(struct slice bytes)
{
    return (struct value){.kind = VALUE_BYTES, .bytes = bytes};
}

#endif
