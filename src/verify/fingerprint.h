/* Sums of hashes over all rows of one side, which are the same in any order of the rows. */
#ifndef PARBCP_VERIFY_FINGERPRINT_H
#define PARBCP_VERIFY_FINGERPRINT_H

#include "verify/comparison.h"

/* With --key, rows are also summed in buckets, by the high bits of their key's hash. */
#define FINGERPRINT_BUCKET_BITS 18
#define FINGERPRINT_BUCKETS ((size_t)1 << FINGERPRINT_BUCKET_BITS)

static inline size_t fingerprint_bucket(uint64_t key_hash)
{
    return key_hash >> (64 - FINGERPRINT_BUCKET_BITS);
}

struct column_print {
    uint64_t nulls;
    uint64_t values;
    uint64_t others; /* of the rows without this column: it stays the same if nothing else changes */
};

struct fingerprint {
    const struct comparison *comparison;
    uint64_t rows;
    uint64_t whole_rows;
    struct column_print *columns; /* for each column of the table */
    uint64_t *buckets;            /* NULL without --key */
};

void fingerprint_open(struct fingerprint *print, const struct comparison *comparison);
void fingerprint_close(struct fingerprint *print);

/* Adds the rows that it visits to `print`. */
struct row_visitor fingerprint_visitor(struct fingerprint *print);

#endif
