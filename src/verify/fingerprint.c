#include "verify/fingerprint.h"

#include "base/memory.h"
#include "verify/hashing.h"

/* One thread's share. */
struct share {
    struct fingerprint print;
    struct fingerprint *total;
    struct hashing hashing;
    /* For each column of the table. */
    uint64_t *masks;  /* all ones if it is compared, else 0 */
    uint64_t *hashes; /* of the row under way, unless it is NULL there */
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
    share->masks = memory_zeroed(share->hashing.table->count, sizeof *share->masks);
    for (size_t i = 0; i < share->print.comparison->columns.count; i++)
        share->masks[share->print.comparison->columns.items[i]] = UINT64_MAX;
    return share;
}

static bool add_row(void *own, const struct row *row, struct error *error)
{
    struct share *share = own;
    struct fingerprint *print = &share->print;
    const struct selection columns = row->filled;
    const struct selection key = print->comparison->key;
    struct column_print *prints = print->columns;
    uint64_t *hashes = share->hashes;
    uint64_t sum = 0;
    uint64_t key_sum = 0;

    (void)error;
    for (size_t i = 0; i < columns.count; i++) {
        size_t column = columns.items[i];
        uint64_t hash = hashing_value(&share->hashing, column, &row->cells[column]) & share->masks[column];

        hashes[column] = hash;
        sum += hash;
    }
    for (size_t i = 0; i < columns.count; i++) {
        struct column_print *column = &prints[columns.items[i]];
        uint64_t hash = hashes[columns.items[i]];

        column->filled++;
        column->values += hash;
        column->share_of_squares += hash * (2 * sum - hash); /* sum^2 - (sum - hash)^2 */
    }
    for (size_t i = 0; i < key.count; i++)
        key_sum += row->cells[key.items[i]].null ? 0 : hashes[key.items[i]];
    print->squares += sum * sum;
    print->rows++;
    print->whole_rows += hashing_bind(sum);
    if (print->buckets)
        print->buckets[fingerprint_bucket(hashing_bind(key_sum))] += hashing_bind(sum);
    return true;
}

static void add_print(struct fingerprint *total, const struct fingerprint *part, size_t column_count)
{
    total->rows += part->rows;
    total->squares += part->squares;
    total->whole_rows += part->whole_rows;
    for (size_t i = 0; i < column_count; i++) {
        total->columns[i].filled += part->columns[i].filled;
        total->columns[i].values += part->columns[i].values;
        total->columns[i].share_of_squares += part->columns[i].share_of_squares;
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
    free(share->masks);
    free(share->hashes);
    free(share);
}

struct row_visitor fingerprint_visitor(struct fingerprint *print)
{
    return (struct row_visitor){open_share, add_row, close_share, .context = print};
}
