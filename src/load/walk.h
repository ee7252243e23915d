/* One thread's way through one input, from its first record to its last. */
#ifndef PARBCP_LOAD_WALK_H
#define PARBCP_LOAD_WALK_H

#include "load/state.h"

struct walk {
    struct load *load;
    struct load_input *input;
    struct source *source;
    uint64_t line;      /* at the window's start */
    uint64_t last_line; /* no record is taken beyond it */
};

/* Data that may be binary counts as compressed only by its name. */
struct source *walk_open_source(const struct load *load, const struct input *input, struct error *error);

/* Opens the input and stands at its first record. The first walk also surveys it (load/survey.h). */
bool walk_open(struct walk *walk, struct load *load, struct load_input *input, struct error *error);
void walk_close(struct walk *walk);

static inline uint64_t walk_offset(const struct walk *walk)
{
    return source_window(walk->source).offset;
}

struct walk_limits {
    uint64_t end; /* an offset where a record is known to start, or UINT64_MAX */
    uint64_t records;
    size_t bytes;
};

/* Takes the next records. At `limits.end`, or the input's, the piece has no chunk. */
bool walk_take(struct walk *walk, struct walk_limits limits, struct piece *piece, uint64_t *records,
               struct error *error);

/* Moves over a committed range that starts here and appends the bytes of its `rejects`, which may be NULL, to
 * `records`. With `confirm`, fails unless the bytes are the ones that were committed. */
bool walk_pass(struct walk *walk, const struct ledger_range *range, bool confirm, const json_t *rejects,
               struct buffer *records, struct error *error);

/* Moves to an offset without looking at what lies between. */
bool walk_skip_to(struct walk *walk, uint64_t offset, struct error *error);

/* Fails, saying that an input's bytes are not the ones whose rows are in the table. */
bool walk_refuse_other_bytes(const struct load *load, const struct load_input *input,
                             const struct ledger_range *range, struct error *error);

#endif
