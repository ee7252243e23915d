/* Settles, cuts and converts any bytes under options drawn from the first few. Every byte must be accounted
 * for, and the rows and rejects must not depend on where blocks are cut or where the parser stops. */
#include "base/memory.h"
#include "format/format.h"

#define CHOICES 8
#define PICK(choices, byte) ((choices)[(byte) % COUNT_OF(choices)])

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static struct column columns[] = {
    {.name = "id", .type = SQL_INT},
    {.name = "a", .type = SQL_NVARCHAR, .max_bytes = 16, .nullable = true},
    {.name = "b", .type = SQL_VARCHAR, .max_bytes = COLUMN_UNLIMITED, .code_page = CODE_PAGE_UTF8},
    {.name = "g", .type = SQL_INT, .generated = true},
    {.name = "x", .type = SQL_VARBINARY, .max_bytes = 8, .nullable = true},
};

static const struct columns tables[] = {{columns, 1}, {columns, 2},     {columns, 3},     {columns, 4},
                                        {columns, 5}, {columns + 1, 1}, {columns + 1, 2}, {columns + 1, 4}};

struct transcript {
    struct row_sink sink;
    struct buffer rows;
    struct buffer rejects;
    struct block block; /* the one being converted */
    uint64_t reached;   /* by the rejects so far */
    bool failed;
};

static void require(bool condition)
{
    if (!condition)
        abort();
}

static struct format_options options_from(const uint8_t choices[CHOICES])
{
    static const char *const delimiters[] = {NULL, NULL, "|", ",", " ", "||", "|~", "\\r", "~\\n"};
    static const char *const line_ends[] = {NULL, NULL, NULL, "\\n", "\\r\\n", "0x0A", "|\\n", "~~", "||"};
    static const char *const modifiers[] = {NULL, NULL, "NOCHARDEL", "DATESISO", "NODOUBLEDEL"};
    static const char *const encodings[] = {NULL, NULL, NULL, NULL, "1252", "utf-16", "932", "37", "939"};
    uint8_t flags = choices[4];

    return (struct format_options){
        .field_terminator = PICK(delimiters, choices[0]),
        .row_terminator = PICK(line_ends, choices[1]),
        .modified_by = PICK(modifiers, choices[2]),
        .encoding = PICK(encodings, choices[3]),
        .binary = flags & 1 ? "raw" : NULL,
        .null_text = flags & 2 ? "N" : NULL,
        .columns = (flags & 12) == 12 ? "b,-,a" : NULL,
        .skip_lines = (flags & 48) == 48 ? "1" : NULL,
    };
}

static bool take_rows(struct row_sink *sink, struct error *error)
{
    (void)error;
    buffer_append(&((struct transcript *)sink)->rows, sink->rows.data, sink->rows.size);
    sink->rows.size = 0;
    return true;
}

static bool take_reject(struct row_sink *sink, const struct reject *reject)
{
    struct transcript *transcript = (struct transcript *)sink;
    struct block block = transcript->block;
    struct block record = reject->record;

    require(record.bytes.size > 0 && record.start.offset >= transcript->reached && reject->reason[0] != '\0');
    require(record.bytes.data == block.bytes.data + (record.start.offset - block.start.offset));
    transcript->reached = record.start.offset + record.bytes.size;
    require(transcript->reached <= block.start.offset + block.bytes.size);
    buffer_append(&transcript->rejects, &record.start, sizeof record.start);
    buffer_append(&transcript->rejects, record.bytes.data, record.bytes.size);
    return true;
}

/* With an allocation of its own, any read past the padding is seen. */
static struct slice padded_copy(const uint8_t *bytes, size_t size)
{
    uint8_t *copy = memory_resize(NULL, size + SLICE_PADDING, 1);

    memset(copy + size, '\n', SLICE_PADDING);
    return (struct slice){memcpy(copy, bytes, size), size};
}

static void convert(struct parser *parser, struct transcript *transcript, struct cut cut, uint64_t most_rows)
{
    struct block block = transcript->block;
    struct parse_result result = {.end = block.start};
    struct error error;
    uint64_t rows = 0;

    while (result.end.offset < block.start.offset + cut.size) {
        struct block rest = {slice_after(block.bytes, result.end.offset - block.start.offset), result.end};

        require(parser_convert(parser, rest, most_rows, &transcript->sink, &result, &error));
        require(result.end.offset > rest.start.offset);
        rows += result.rows;
    }
    require(result.end.offset == block.start.offset + cut.size &&
            result.end.line == block.start.line + cut.lines);
    require(rows <= cut.records);
    take_rows(&transcript->sink, &error);
}

/* `pace` is the growth of the window, and limits blocks and calls too. */
static struct transcript read_all(const struct format *format, struct slice input, size_t pace)
{
    struct column_tally tallies[COUNT_OF(columns)] = {0};
    struct transcript transcript = {
        {.flush_size = pace, .flush = take_rows, .reject = take_reject, .tallies = tallies}, .failed = false};
    struct parser *parser = parser_new(format);
    struct position at = format_summary(format)->first_record;
    struct error error;

    require(at.offset <= input.size);
    for (size_t end = at.offset; at.offset < input.size && !transcript.failed;) {
        struct window window = {padded_copy(input.data + at.offset, end - at.offset), at.offset,
                                end == input.size};
        struct cut cut;

        transcript.failed = !format_cut(format, window, at.line, 1 + pace / 16, pace, &cut, &error);
        free((void *)window.bytes.data);
        if (transcript.failed || cut.size == 0) {
            require(transcript.failed || !window.at_end);
            end = input.size - end > pace ? end + pace : input.size;
            continue;
        }
        require(cut.size <= window.bytes.size);
        transcript.block = (struct block){padded_copy(input.data + at.offset, cut.size), at};
        convert(parser, &transcript, cut, 1 + pace / 32);
        free((void *)transcript.block.bytes.data);
        at = (struct position){at.offset + cut.size, at.line + cut.lines};
    }
    parser_free(parser);
    buffer_free(&transcript.sink.rows);
    return transcript;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < CHOICES)
        return 0;
    struct format_options options = options_from(data);
    struct input input = {.kind = data[4] >= 192 ? INPUT_PIPE : INPUT_FILE, .name = "fuzz"};
    struct slice bytes = padded_copy(data + CHOICES, size - CHOICES);
    /* A short head lets any records follow it without being refused. */
    bool is_all = data[7] == 0 || data[7] >= bytes.size;
    struct format_request request = {&options,
                                     &PICK(tables, data[5]),
                                     &input,
                                     {bytes.data, is_all ? bytes.size : data[7]},
                                     .head_is_all = is_all};
    struct error error;
    struct format *format = format_settle(&request, &error);

    if (format) {
        struct transcript runs[] = {read_all(format, bytes, GIB),
                                    read_all(format, bytes, 1 + (size_t)data[6])};

        require(runs[0].failed == runs[1].failed && (!runs[0].failed || input.kind == INPUT_PIPE));
        require(slice_equals(buffer_slice(&runs[0].rows), buffer_slice(&runs[1].rows)));
        require(slice_equals(buffer_slice(&runs[0].rejects), buffer_slice(&runs[1].rejects)));
        for (size_t i = 0; i < COUNT_OF(runs); i++) {
            buffer_free(&runs[i].rows);
            buffer_free(&runs[i].rejects);
        }
    }
    format_free(format);
    free((void *)bytes.data);
    return 0;
}
