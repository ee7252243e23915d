#include "value/stream.h"

#include "value/harness.h"

/* The size of the part at `at`: random, and the same in both passes. */
static struct slice part_at(struct slice value, size_t at, uint64_t seed)
{
    struct random random = random_seeded(seed + at);
    size_t size =
        (at == 0 ? VALUE_STREAM_FIRST_PART : 1) + random_below(&random, random_below(&random, 2) ? 3 : 20000);

    return (struct slice){value.data + at, size < value.size - at ? size : value.size - at};
}

static const char *stream_value(struct subject *subject, struct slice value, uint64_t seed)
{
    struct value_stream stream;
    struct buffer out = {0};

    value_stream_start(&stream, &subject->converter);
    for (size_t at = 0; at < value.size && value_stream_measure(&stream, part_at(value, at, seed));)
        at += part_at(value, at, seed).size;

    enum value_status status = value_stream_judge(&stream);

    if (status >= VALUE_FIRST_FAULT)
        return subject_show(subject, NULL, (struct encoded){NULL, status});
    value_stream_begin(&stream, &out);
    for (size_t at = 0; at < value.size; at += part_at(value, at, seed).size)
        cr_assert(value_stream_write(&stream, part_at(value, at, seed), &out));
    cr_assert(value_stream_end(&stream, &out));
    subject_show(subject, out.data, (struct encoded){out.data + out.size, status});
    buffer_free(&out);
    return buffer_text(&subject->shown);
}

Test(stream, parts_cut_anywhere_give_what_the_whole_value_gives)
{
    static const char *const types[] = {
        "nvarchar(max)", "ntext",          "xml",   "json",          "varchar(max) 932",
        "text 65001",    "varbinary(max)", "image", "nvarchar(100)", "sql_variant"};
    static const char *const words[] = {"plain ", "日本語", "Ж", "\n", "😀"};
    static const char *const endings[] = {"", "", "\x1A", "\xE6\x97", "\xFF."};
    struct random random = random_seeded(6);
    struct buffer value = {0};

    for (uint64_t i = 0; i < 200; i++) {
        struct subject subject;
        /* Too long for a variant by its size alone: with a bad ending too, either fault would be right. */
        size_t size = random_below(&random, 2) ? 0 : 25000 + random_below(&random, 20000);
        size_t kinds = 4 + random_below(&random, 2);

        subject_open(&subject, types[i % COUNT_OF(types)], (struct value_options){.raw_binary = true});
        value.size = 0;
        buffer_append_text(&value, "<?xml version='1.0' encoding='UTF-8'?>");
        while (value.size < size)
            buffer_append_text(&value, words[random_below(&random, kinds)]);
        if (kinds == 4)
            buffer_append_text(&value, endings[random_below(&random, COUNT_OF(endings))]);

        char *whole = strdup(subject_convert(&subject, buffer_slice(&value)));

        cr_expect(strcmp(stream_value(&subject, buffer_slice(&value), i), whole) == 0, "%s", subject.type);
        free(whole);
        subject_close(&subject);
    }
    buffer_free(&value);
}

Test(stream, a_value_that_changes_between_the_passes_is_noticed)
{
    static const char *const changed[] = {"hazelnut", "haze", "haz\xFF\xFF"};
    struct subject subject;
    struct buffer out = {0};

    subject_open(&subject, "nvarchar(max)", PLAIN);
    for (size_t i = 0; i < COUNT_OF(changed); i++) {
        struct value_stream stream;

        value_stream_start(&stream, &subject.converter);
        cr_assert(value_stream_measure(&stream, slice_of("hazel")));
        cr_assert_eq(value_stream_judge(&stream), VALUE_OK);
        value_stream_begin(&stream, &out);
        cr_expect_not(value_stream_write(&stream, slice_of(changed[i]), &out) &&
                      value_stream_end(&stream, &out));
    }
    subject_close(&subject);
    buffer_free(&out);
}
