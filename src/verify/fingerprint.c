#include "verify/fingerprint.h"

#include "base/memory.h"
#include "verify/hashing.h"

/* One thread's share. */
struct share {
    struct fingerprint print;
    struct fingerprint *total;
    struct hashing hashing;
    uint64_t *hashes; /* of the row under way, for each column of the table */
};

void fingerprint_open(struct fingerprint *print, const struct comparison *comparison)
{
    *print = (struct fingerprint){
        .comparison = comparison,
        .columns = memory_zeroed(comparison->load->table.columns.count, sizeof *print->columns),
        .buckets = comparison->key.count > 0 ? memory_zeroed(FINGERPRINT_BUCKETS, sizeof(uint64_t)) : NULL,
    };
}

void fingerprint_close(struct fingerprint *print)
{
    free(print->columns);
    free(print->buckets);
}

static void *open_share(void *context)
{
    struct share *share = memory_zeroed(1, sizeof *share);

    share->total = context;
    fingerprint_open(&share->print, share->total->comparison);
    hashing_open(&share->hashing, &share->print.comparison->load->table.columns);
    share->hashes = memory_zeroed(share->hashing.table->count, sizeof *share->hashes);
    return share;
}

static bool add_row(void *own, const struct row *row, struct error *error)
{
    struct share *share = own;
    struct fingerprint *print = &share->print;
    const struct selection columns = print->comparison->columns;
    const struct selection key = print->comparison->key;
    struct column_print *prints = print->columns;
    uint64_t *hashes = share->hashes;
    uint64_t sum = 0;
    uint64_t key_sum = 0;

    (void)error;
    for (size_t i = 0; i < columns.count; i++) {
        size_t column = columns.items[i];
        uint64_t hash = hashing_value(&share->hashing, column, &row->cells[column]);

        prints[column].nulls += row->cells[column].null;
        prints[column].values += hash;
        hashes[column] = hash;
        sum += hash;
    }
    /* A square is enough to bind the others to their row, since this only names a column. */
    for (size_t i = 0; i < columns.count; i++) {
        uint64_t others = sum - hashes[columns.items[i]];

        prints[columns.items[i]].others += others * others;
    }
    for (size_t i = 0; i < key.count; i++)
        key_sum += hashes[key.items[i]];
    print->rows++;
    print->whole_rows += hashing_bind(sum);
    if (print->buckets)
        print->buckets[fingerprint_bucket(hashing_bind(key_sum))] += hashing_bind(sum);
    return true;
}

static void add_print(struct fingerprint *total, const struct fingerprint *part, size_t column_count)
{
    total->rows += part->rows;
    total->whole_rows += part->whole_rows;
    for (size_t i = 0; i < column_count; i++) {
        total->columns[i].nulls += part->columns[i].nulls;
        total->columns[i].values += part->columns[i].values;
        total->columns[i].others += part->columns[i].others;
    }
    for (size_t i = 0; total->buckets && i < FINGERPRINT_BUCKETS; i++)
        total->buckets[i] += part->buckets[i];
}

static void close_share(void *own, bool whole)
{
    struct share *share = own;

    if (whole && share->print.rows > 0)
        add_print(share->total, &share->print, share->hashing.table->count);
    fingerprint_close(&share->print);
    hashing_close(&share->hashing);
    free(share->hashes);
    free(share);
}

struct row_visitor fingerprint_visitor(struct fingerprint *print)
{
    return (struct row_visitor){open_share, add_row, close_share, print};
}
