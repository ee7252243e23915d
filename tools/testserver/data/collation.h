/* A collation is a small number: a language and the options in its name. */
#ifndef TESTSERVER_DATA_COLLATION_H
#define TESTSERVER_DATA_COLLATION_H

#include "base/buffer.h"

#define COLLATION_WIRE_SIZE 5

enum {
    COLLATION_100 = 1 << 6,
    COLLATION_BIN = 1 << 7,
    COLLATION_BIN2 = 1 << 8,
    COLLATION_CI = 1 << 9,
    COLLATION_CS = 1 << 10,
    COLLATION_AI = 1 << 11,
    COLLATION_AS = 1 << 12,
    COLLATION_SC = 1 << 13,
    COLLATION_UTF8 = 1 << 14,
    COLLATION_DEFAULT = COLLATION_CI | COLLATION_AS,                      /* SQL_Latin1_General_CP1_CI_AS */
    COLLATION_JSON = 1 | COLLATION_100 | COLLATION_BIN2 | COLLATION_UTF8, /* Latin1_General_100_BIN2_UTF8 */
};

/* Returns 0 for a name that is not known. */
uint16_t collation_named(const char *name);
void collation_append_name(uint16_t collation, struct buffer *out);
int collation_code_page(uint16_t collation);

void collation_to_wire(uint16_t collation, uint8_t *wire);

/* Only the code page survives. Returns 0 for five zeros. */
uint16_t collation_from_wire(const uint8_t *wire);

/* Orders by code point, without regard to trailing blanks. */
int collation_compare(struct slice left, struct slice right, bool ignores_case);

bool collation_like(struct slice text, struct slice pattern, uint32_t escape, bool ignores_case);

/* Whether two identifiers name the same thing. */
static inline bool collation_same_name(const char *left, const char *right)
{
    return collation_compare(slice_of(left), slice_of(right), true) == 0;
}

#endif
