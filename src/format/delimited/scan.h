/* Finding field and record ends 64 bytes at a time, with the best instructions that the processor has.
 *
 * A scanner takes only regular records: those in which every quote opens a field at its first byte, closes
 * one at its last, or is doubled, and no two delimiters overlap. For these, counting quotes gives the same
 * answer as record.c, which reads all the others. It stops in front of the first record that is not regular.
 *
 * `bytes` always starts a record and is padded. A record counts if as many bytes as a delimiter has follow
 * the first of its line end, so that neither a CR nor part of a delimiter is judged by the padding. */
#ifndef PARBCP_FORMAT_DELIMITED_SCAN_H
#define PARBCP_FORMAT_DELIMITED_SCAN_H

#include "base/slice.h"

#define SCAN_BLOCK 64
#define SCAN_LONGEST_DELIMITER 8
#define SCAN_INDEX_BYTES (32 * KIB)

struct scan_rules {
    uint8_t delimiter[SCAN_LONGEST_DELIMITER];
    uint8_t delimiter_size;
    bool wide; /* UTF-16, where each byte here stands for a character of two */
    bool big_endian;
    bool has_lead_bytes; /* a delimiter after a high byte may be half a character, which is not regular */
    uint8_t quote;
    uint8_t carriage_return;
    uint8_t line_feed;
    bool quoted;  /* quotes are syntax */
    bool doubled; /* and a doubled one is regular */
    bool pair_ends_line;
    bool line_feed_ends_line;
    bool carriage_return_ends_line;
    /* A field is marked if it holds a doubled quote, and for these reasons. */
    bool mark_quotes;
    bool mark_high_bytes;
    bool mark_all;
};

struct scan_count {
    size_t size;
    uint64_t records;
    uint64_t lines;
};

/* Offsets are from the start of the bytes. Entries past the last whole record mean nothing. */
struct scan_index {
    size_t field_count;
    size_t record_count;
    bool has_marks;
    bool has_inner_line_ends;
    /* Of every field, a record's last included. They begin at entry 1, so that each has one before it. */
    uint16_t field_ends[1 + SCAN_INDEX_BYTES + SCAN_BLOCK];
    uint16_t record_ends[SCAN_INDEX_BYTES + SCAN_BLOCK];     /* where each line end starts */
    uint64_t marks[SCAN_INDEX_BYTES / SCAN_BLOCK];           /* a bit at the end of each marked field */
    uint64_t inner_line_ends[SCAN_INDEX_BYTES / SCAN_BLOCK]; /* a bit for each one inside quotes */
    uint16_t inner_before[SCAN_INDEX_BYTES / SCAN_BLOCK];    /* and their number in earlier blocks */
};

#define SCAN_NEEDLES 4

struct scanner {
    const char *name;
    bool (*is_supported)(void);
    /* The offset of the first byte that is one of the needles, or the size. */
    size_t (*find)(struct slice bytes, const uint8_t needles[SCAN_NEEDLES]);
    struct scan_count (*count)(const struct scan_rules *rules, struct slice bytes, uint64_t most_records);
    /* Looks at no more than SCAN_INDEX_BYTES. */
    void (*index)(const struct scan_rules *rules, struct slice bytes, struct scan_index *index);
    /* Copies text without every second quote, and returns the copy's size. `out` has padding too. */
    size_t (*undouble)(struct slice text, uint8_t quote, uint8_t *out);
};

/* The fastest first, the portable one last, and then NULL. */
extern const struct scanner *const scanners[];

/* The supported scanner that PARBCP_SCANNER names, or else the fastest. */
const struct scanner *scanner_choose(void);

/* Whether the character at `at` is the one that the rules give as `byte`. */
static inline bool scan_is_at(const struct scan_rules *rules, const uint8_t *at, uint8_t byte)
{
    if (__builtin_expect(rules->wide, 0))
        return at[rules->big_endian] == byte && at[!rules->big_endian] == 0;
    return at[0] == byte;
}

/* The size of the line end that a scanner found at `end`. */
static inline size_t scan_line_end_size(const struct scan_rules *rules, const uint8_t *end)
{
    size_t unit = 1 + (size_t)rules->wide;
    bool pair = rules->pair_ends_line && scan_is_at(rules, end, rules->carriage_return) &&
                scan_is_at(rules, end + unit, rules->line_feed);

    return pair ? 2 * unit : unit;
}

#endif
