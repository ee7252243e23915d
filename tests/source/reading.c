#include "reading.h"

#include <criterion/criterion.h>

#include "support/random.h"

struct piece {
    struct chunk *chunk;
    struct slice bytes;
};

void reading_open(struct reading *reading, const char *word, struct source_options options)
{
    *reading = (struct reading){0};
    cr_assert(inputs_add(&reading->inputs, word, &reading->error), "%s", reading->error.message);
    reading->source = source_open(&reading->inputs.items[0], &options, &reading->error);
}

void reading_close(struct reading *reading)
{
    source_close(reading->source);
    inputs_free(&reading->inputs);
}

/* The padding is copied too, to show that it can be read. */
static void consume(struct piece *piece, struct buffer *content)
{
    if (!piece->bytes.data)
        return;
    buffer_append(content, piece->bytes.data, piece->bytes.size + SLICE_PADDING);
    content->size -= SLICE_PADDING;
    chunk_release(piece->chunk);
    *piece = (struct piece){0};
}

bool reading_take_rest(struct reading *reading, struct buffer *content)
{
    static const size_t longest_tails[] = {1, 100, 100, 200 * KIB, 4 * MIB};
    struct random random = random_seeded(reading->inputs.items[0].size);
    struct window window = source_window(reading->source);
    struct piece held[3] = {0};
    size_t turn = 0;
    bool grown;

    do {
        uint64_t start = window.offset;
        size_t before = window.bytes.size;

        grown = source_grow(reading->source, &reading->error);
        window = source_window(reading->source);
        if (window.offset != start || (grown && !window.at_end && window.bytes.size <= before))
            cr_assert_fail("the window did not grow from where it was");

        size_t tail = random_below(&random, longest_tails[random_below(&random, COUNT_OF(longest_tails))]);
        size_t size = window.bytes.size;

        if (!window.at_end)
            size -= tail < size ? tail : size;
        consume(&held[turn % COUNT_OF(held)], content);
        held[turn++ % COUNT_OF(held)] =
            (struct piece){source_take(reading->source, size), {window.bytes.data, size}};
        window = source_window(reading->source);
    } while (grown && !window.at_end);
    for (size_t i = 0; i < COUNT_OF(held); i++)
        consume(&held[turn++ % COUNT_OF(held)], content);
    return grown;
}

void reading_expect_window(const struct reading *reading, struct slice expected)
{
    struct slice bytes = source_window(reading->source).bytes;

    cr_expect(slice_equals(bytes, expected), "%zu bytes in the window, not the %zu expected", bytes.size,
              expected.size);
}

void reading_expect_content(const char *word, struct source_options options, struct slice expected)
{
    struct reading reading;
    struct buffer content = {0};

    reading_open(&reading, word, options);
    cr_assert(reading.source && reading_take_rest(&reading, &content), "%s", reading.error.message);
    cr_expect(slice_equals(buffer_slice(&content), expected), "%s: %zu bytes, not the %zu expected", word,
              content.size, expected.size);
    if (reading.inputs.items[0].kind == INPUT_FILE)
        cr_expect_eq(source_stored_offset(reading.source), reading.inputs.items[0].size);
    buffer_free(&content);
    reading_close(&reading);
}

size_t reading_expect_failure(const char *word, struct source_options options, const char *phrase)
{
    struct reading reading;
    struct buffer content = {0};

    reading_open(&reading, word, options);
    if (reading.source) {
        cr_assert_not(reading_take_rest(&reading, &content), "%llu stored bytes passed as whole",
                      (unsigned long long)reading.inputs.items[0].size);
        cr_expect_not(source_grow(reading.source, &reading.error));
        cr_expect_not(source_window(reading.source).at_end);
    }
    cr_expect(strstr(reading.error.message, word) && strstr(reading.error.message, phrase), "%s",
              reading.error.message);

    size_t size = content.size;

    buffer_free(&content);
    reading_close(&reading);
    return size;
}

struct buffer reading_make_rows(size_t size)
{
    struct random random = random_seeded(size);
    struct buffer rows = {0};

    do
        buffer_printf(&rows, "%zu|%016llx|the same words in every row\n", rows.size,
                      (unsigned long long)random_next(&random));
    while (rows.size < size);
    rows.size = size;
    return rows;
}
