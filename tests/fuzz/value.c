/* Any text into any column under any options. The first bytes choose those; a format ends at a NUL.
 * Besides running clean, a value must keep to its bound, be framed rightly, and come out of the general path
 * as it does out of the fast one. */
#include "value/convert.h"

#include "base/memory.h"

enum choice {
    CHOICE_TYPE,
    CHOICE_SIZE,
    CHOICE_SCALE,
    CHOICE_FLAGS,
    CHOICE_COUNT,
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool condition)
{
    if (!condition)
        abort();
}

static struct column choose_column(const uint8_t *choices)
{
    static const unsigned code_pages[] = {1252, 932, 1258, CODE_PAGE_UTF8};

    return (struct column){
        .type = (enum sql_type)(choices[CHOICE_TYPE] % SQL_TYPE_COUNT),
        .max_bytes = choices[CHOICE_SIZE] ? choices[CHOICE_SIZE] : COLUMN_UNLIMITED,
        .precision = choices[CHOICE_SIZE] % 40,
        .scale = choices[CHOICE_SCALE] % 40,
        .code_page = code_pages[choices[CHOICE_SCALE] % COUNT_OF(code_pages)],
        .nullable = choices[CHOICE_FLAGS] & 1,
    };
}

static struct value_options choose_options(uint8_t flags, struct slice *rest)
{
    struct value_options options = {
        .round = flags & 2, .raw_binary = flags & 4, .decimal_point = flags & 8 ? ',' : '.'};
    const char **formats[] = {&options.date_format, &options.time_format, &options.timestamp_format};

    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        const uint8_t *end = memchr(rest->data, '\0', rest->size);

        if (end && flags & 16 << i) {
            *formats[i] = (const char *)rest->data;
            *rest = slice_after(*rest, (size_t)(end - rest->data) + 1);
        }
    }
    return options;
}

/* Appends the value's wire bytes, or else its explanation. A tab after the text keeps it off the fast paths.
 */
static enum value_status convert(const struct converter *converter, struct slice text, bool with_tab,
                                 struct buffer *result)
{
    size_t size = text.size + with_tab;
    size_t bound = converter_bound(converter, size);
    uint8_t *input = memory_zeroed(size + SLICE_PADDING, 1);
    uint8_t *out = memory_zeroed(bound + SLICE_PADDING, 1);

    memset(mempcpy(input, text.data, text.size), with_tab ? '\t' : '1', SLICE_PADDING + with_tab);

    struct encoded encoded = converter->encode(converter, (struct slice){input, size}, out);

    if (encoded.status >= VALUE_FIRST_FAULT) {
        converter_explain(converter, (struct slice){input, text.size}, encoded.status, result);
    } else {
        struct slice written = {out, (size_t)(encoded.end - out)};
        struct cell cell;

        require(written.size <= bound);
        buffer_append(result, written.data, written.size);
        require(wire_read_cell(wire_layout_of(converter->column), &written, &cell, NULL) &&
                written.size == 0);
    }
    free(input);
    free(out);
    return encoded.status;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < CHOICE_COUNT)
        return 0;

    struct slice text = {data + CHOICE_COUNT, size - CHOICE_COUNT};
    struct column column = choose_column(data);
    struct value_options options = choose_options(data[CHOICE_FLAGS], &text);
    struct converter converter;
    struct error error;
    struct buffer fast = {0};
    struct buffer general = {0};

    if (!converter_open(&converter, &column, &options, &error))
        return 0;

    enum value_status status = convert(&converter, text, false, &fast);

    if (!column_is_text(&column) && !column_is_binary(&column)) {
        require(convert(&converter, text, true, &general) == status);
        require(slice_equals(buffer_slice(&fast), buffer_slice(&general)));
    }
    buffer_free(&fast);
    buffer_free(&general);
    converter_close(&converter);
    return 0;
}
