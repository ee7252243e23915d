/* What the tests of sources share. */
#ifndef PARBCP_TESTS_SOURCE_READING_H
#define PARBCP_TESTS_SOURCE_READING_H

#include "base/buffer.h"
#include "source/source.h"

struct reading {
    struct inputs inputs;
    struct source *source; /* NULL if it could not be opened */
    struct error error;
};

void reading_open(struct reading *reading, const char *word, struct source_options options);
void reading_close(struct reading *reading);

/* Takes the rest in pieces of random sizes, as a loader would, and appends it to `content`. */
bool reading_take_rest(struct reading *reading, struct buffer *content);

void reading_expect_window(const struct reading *reading, struct slice expected);
void reading_expect_content(const char *word, struct source_options options, struct slice expected);

/* Expects a final failure whose message names `word` and holds `phrase`. Returns how many bytes came first.
 */
size_t reading_expect_failure(const char *word, struct source_options options, const char *phrase);

/* `size` bytes of rows that differ from each other. */
struct buffer reading_make_rows(size_t size);

#endif
