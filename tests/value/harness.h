/* Converts single values and prints what reached the wire, with none of the converters' own arithmetic. */
#ifndef PARBCP_TESTS_VALUE_HARNESS_H
#define PARBCP_TESTS_VALUE_HARNESS_H

#include <criterion/criterion.h>

#include "support/random.h"
#include "value/convert.h"

#define PLAIN ((struct value_options){0})
#define ROUNDING ((struct value_options){.round = true})

struct subject {
    struct column column;
    struct converter converter;
    struct buffer shown;
    struct buffer bytes; /* of the last value, without its framing */
    char type[64];
};

/* `type` is as in T-SQL, such as "decimal(9,2)" or "varchar(max) 1251 not null". The code page is 1252 unless
 * it is given. */
void subject_open(struct subject *subject, const char *type, struct value_options options);
void subject_close(struct subject *subject);

/* The result as text, valid until the next call: the value, "NULL", or "!" and the cause of a fault. "~"
 * leads a rounded value and "?" a damaged one. Binary, and text in a code page other than UTF-8, show in hex
 * beyond printable ASCII. The text is converted with several kinds of padding, which must make no difference.
 */
const char *subject_convert(struct subject *subject, struct slice text);

/* The same for a value that was written at `start` in another way. */
const char *subject_show(struct subject *subject, const uint8_t *start, struct encoded encoded);

/* Fails the test unless `text` gives `expected`. */
void subject_expect(struct subject *subject, const char *text, const char *expected);

struct example {
    const char *type;
    const char *text;
    const char *expected;
};

void expect_each(struct value_options options, const struct example *examples, size_t count);

#define EXPECT_EXAMPLES(options, ...)                           \
    expect_each(options, (const struct example[]){__VA_ARGS__}, \
                COUNT_OF(((const struct example[]){__VA_ARGS__})))

/* Appends `count` characters picked from `alphabet`. */
void append_random(struct buffer *out, struct random *random, const char *alphabet, size_t count);

#endif
