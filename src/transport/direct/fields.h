/* The numbers and strings that TDS messages are made of. */
#ifndef PARBCP_TRANSPORT_DIRECT_FIELDS_H
#define PARBCP_TRANSPORT_DIRECT_FIELDS_H

#include "base/buffer.h"
#include "base/bytes.h"

/* Reads fields in order. Past the end it gives zeros and empty slices and sets `ran_out`, so that a parser
 * can take a whole structure and check once. */
struct fields {
    struct slice rest;
    bool ran_out;
};

static inline struct slice fields_take(struct fields *fields, size_t size)
{
    if (size > fields->rest.size || fields->ran_out) {
        fields->ran_out = true;
        return (struct slice){fields->rest.data, 0};
    }
    struct slice taken = {fields->rest.data, size};
    fields->rest = slice_after(fields->rest, size);
    return taken;
}

static inline uint64_t fields_take_number(struct fields *fields, size_t size)
{
    struct slice bytes = fields_take(fields, size);

    return fields->ran_out ? 0 : bytes_load(bytes.data, size);
}

/* Bytes after their count, which itself takes `count_size` bytes. */
static inline struct slice fields_take_sized(struct fields *fields, size_t count_size)
{
    return fields_take(fields, fields_take_number(fields, count_size));
}

/* UTF-16 after its count of code units. */
static inline struct slice fields_take_text(struct fields *fields, size_t count_size)
{
    return fields_take(fields, 2 * fields_take_number(fields, count_size));
}

/* UTF-16 from the server as a UTF-8 string for the caller to free. Half a surrogate pair, which the server
 * makes when it cuts a value short in a message, becomes U+FFFD. */
char *fields_decode_text(struct slice utf16);

void fields_put_number(struct buffer *out, uint64_t number, size_t size);
void fields_put_text(struct buffer *out, struct slice utf16, size_t count_size);

#endif
