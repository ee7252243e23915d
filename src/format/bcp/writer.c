#include "format/bcp/writer.h"

#include "base/memory.h"
#include "base/text.h"
#include "format/bcp/format_file.h"
#include "format/bcp/native.h"
#include "format/head.h"
#include "value/print.h"
#include "value/print_scalar.h"
#include "value/utf8.h"

#define SHOWN_VALUE_SIZE 60

/* All that the text of a number, a date or a binary value is made of. */
#define SCALAR_CHARACTERS "0123456789ABCDEF+-:. "

enum way {
    WAY_COPY,    /* the cell's bytes are the field's */
    WAY_PRINT,   /* its UTF-8 text is */
    WAY_RECODE,  /* that text in another encoding */
    WAY_CONVERT, /* the native value that the text converts to */
};

struct output_field {
    const struct file_field *field;
    struct column source;
    enum way way;
    scalar_printer *print; /* set if its text can go straight before the terminator */
    bool copies_ascii;     /* the same for text that is plain */
    const struct code_page *page;
    struct column native;
    struct converter converter;
    const struct symbol *forbidden[2]; /* what would end the field early; NULL ends the list */
};

struct writer {
    struct settings settings;
    struct file_layout layout;
    struct output_field *fields;
    struct symbol line_end; /* as a reader of delimited text looks for it */
    iconv_t encoder;        /* for narrow text; NULL for UTF-8 */
    struct buffer text;
    struct buffer wire;
    struct buffer spill;
    bool has_begun;
};

static bool is_copied(const struct output_field *output)
{
    const struct file_field *field = output->field;
    const struct column *source = &output->source;

    if (field->type != field_type_for(source->type))
        return false;
    if (field->type == SQL_VARCHAR)
        return field->code_page != 0 && field->code_page == source->code_page;
    return (field->type != SQL_TIME && field->type != SQL_DATETIME2 && field->type != SQL_DATETIMEOFFSET) ||
           source->scale == output->native.scale;
}

static bool choose_way(const struct writer *writer, struct output_field *output, struct error *error)
{
    const struct file_field *field = output->field;
    bool is_utf8 = field->code_page ? field->code_page == CODE_PAGE_UTF8 : !writer->encoder;

    output->native = native_column(field->type, &output->source);
    output->way = is_copied(output)                       ? WAY_COPY
                  : !field_is_text(field)                 ? WAY_CONVERT
                  : field->type == SQL_VARCHAR && is_utf8 ? WAY_PRINT
                                                          : WAY_RECODE;
    if (output->way == WAY_CONVERT)
        return converter_open(&output->converter, &output->native, &(struct value_options){0}, error);
    if (output->way == WAY_RECODE && field->type == SQL_VARCHAR && field->code_page)
        output->page = code_page_find(field->code_page);
    return output->way != WAY_RECODE || field->type != SQL_VARCHAR || !field->code_page || output->page ||
           error_set(error, ERROR_FAILED, "this system's iconv lacks code page %u", field->code_page);
}

static void forbid(struct output_field *output, const struct symbol *symbol)
{
    bool is_plain_scalar = output->way == WAY_PRINT && !column_is_text(&output->source);

    if (!is_plain_scalar || memchr(SCALAR_CHARACTERS, symbol->bytes[0], strlen(SCALAR_CHARACTERS)))
        output->forbidden[output->forbidden[0] != NULL] = symbol;
}

static void choose_shortcut(struct output_field *output, bool cells_are_padded)
{
    if (output->way != WAY_PRINT || !field_is_terminated(output->field) ||
        output->field->terminator.size > sizeof(uint64_t))
        return;
    output->print = output->forbidden[0] ? NULL : print_scalar_for(&output->source);
    output->copies_ascii = cells_are_padded && field_type_for(output->source.type) == SQL_VARCHAR;
}

/* Where the row terminator begins with the field terminator, the rest of it alone ends a line. */
static void find_line_end(struct writer *writer)
{
    const struct file_layout *layout = &writer->layout;
    struct slice delimiter = symbol_slice(&layout->fields[0].terminator);
    struct slice line_end = symbol_slice(&layout->fields[layout->count - 1].terminator);

    if (line_end.size > delimiter.size && slice_starts_with(line_end, delimiter))
        line_end = slice_after(line_end, delimiter.size);
    writer->line_end = symbol_of(line_end, true);
}

static bool prepare_fields(struct writer *writer, const struct columns *delivered, bool cells_are_padded,
                           struct error *error)
{
    const struct file_layout *layout = &writer->layout;
    bool is_delimited = layout->count > 1 && !format_options_are_binary(writer->settings.options);

    writer->fields = memory_zeroed(layout->count, sizeof *writer->fields);
    find_line_end(writer);
    for (size_t i = 0; i < layout->count; i++) {
        struct output_field *output = &writer->fields[i];

        output->field = &layout->fields[i];
        if (output->field->column == NO_COLUMN)
            continue;
        output->source = delivered->items[output->field->column];
        output->source.name = memory_copy_text(output->source.name);
        output->source.collation = NULL;
        if (!choose_way(writer, output, error))
            return false;
        if (field_is_terminated(output->field))
            forbid(output, is_delimited ? &layout->fields[0].terminator : &output->field->terminator);
        if (is_delimited)
            forbid(output, &writer->line_end);
        choose_shortcut(output, cells_are_padded);
    }
    return true;
}

static bool prepare(struct writer *writer, const struct format_options *options,
                    const struct columns *columns, struct error *error)
{
    if (options->quote || options->null_text || options->columns || options->modified_by ||
        options->decimal_point || options->date_format || options->time_format || options->timestamp_format ||
        options->binary)
        return error_set(error, ERROR_USAGE,
                         "the options for quotes, NULL, columns and spellings only say how to read a file; "
                         "shape the output with queryout or a format file");
    return settings_read(&writer->settings, options, error) &&
           layout_make(&writer->layout, &writer->settings, columns, error);
}

struct writer *writer_new(const struct format_options *options, const struct columns *declared,
                          const struct columns *delivered, bool cells_are_padded, struct error *error)
{
    struct writer *writer = memory_zeroed(1, sizeof *writer);
    const struct encoding *encoding = &writer->settings.encoding;

    if (prepare(writer, options, declared, error)) {
        if (encoding->form != ENCODING_UTF8 && encoding->unit == 1) {
            /* encoding_find opened the opposite conversion, so only memory can be lacking. */
            iconv_t encoder = iconv_open(encoding->name, "UTF-8");
            writer->encoder = memory_check((intptr_t)encoder == -1 ? NULL : encoder);
        }
        if (prepare_fields(writer, delivered, cells_are_padded, error))
            return writer;
    }
    writer_free(writer);
    return NULL;
}

void writer_free(struct writer *writer)
{
    if (!writer)
        return;
    for (size_t i = 0; writer->fields && i < writer->layout.count; i++) {
        if (writer->fields[i].converter.encode)
            converter_close(&writer->fields[i].converter);
        free(writer->fields[i].source.name);
    }
    if (writer->encoder)
        iconv_close(writer->encoder);
    free(writer->fields);
    layout_free(&writer->layout);
    settings_free(&writer->settings);
    buffer_free(&writer->text);
    buffer_free(&writer->wire);
    buffer_free(&writer->spill);
    free(writer);
}

static bool refuse(const struct output_field *output, struct cell cell, const char *fault,
                   struct error *error)
{
    struct buffer text = {0};
    struct buffer shown = {0};

    if (!cell.null && !value_print(&output->source, cell.bytes, &text))
        buffer_append(&text, cell.bytes.data, cell.bytes.size);
    text_append_printable(&shown, buffer_slice(&text), SHOWN_VALUE_SIZE);
    error_set(error, ERROR_FAILED, cell.null ? "column %s: NULL%s %s" : "column %s: \"%s\" %s",
              output->source.name ? output->source.name : "0", buffer_text(&shown), fault);
    buffer_free(&text);
    buffer_free(&shown);
    return false;
}

static bool recode(struct writer *writer, const struct output_field *output, struct buffer *out)
{
    struct slice text = buffer_slice(&writer->text);
    size_t room = text.size * UTF8_MOST_BYTES;
    char *end = (char *)buffer_reserve(out, room);

    if (output->field->type == SQL_NVARCHAR || output->page) {
        struct encoded encoded = output->page ? utf8_to_code_page(output->page, text, (uint8_t *)end)
                                              : utf8_to_utf16(text, (uint8_t *)end);

        if (value_is_fault(encoded.status))
            return false;
        end = (char *)encoded.end;
    } else if (writer->settings.encoding.keeps_ascii && text_is_ascii(text)) {
        end = mempcpy(end, text.data, text.size);
    } else if (iconv(writer->encoder, (char **)&text.data, &text.size, &end, &room) != 0 ||
               iconv(writer->encoder, NULL, NULL, &end, &room) != 0) {
        return false;
    }
    out->size = (size_t)((uint8_t *)end - out->data);
    return true;
}

static bool convert(struct writer *writer, const struct output_field *output, struct buffer *out)
{
    const struct converter *converter = &output->converter;
    uint8_t *start = buffer_reserve(&writer->wire, converter_bound(converter, writer->text.size));
    struct encoded encoded = converter->encode(converter, buffer_slice(&writer->text), start);
    struct cell cell;

    if (value_is_fault(encoded.status) ||
        !wire_read_cell(converter->layout, &(struct slice){start, (size_t)(encoded.end - start)}, &cell,
                        &writer->spill) ||
        cell.null)
        return false;
    native_append(&output->native, cell.bytes, out);
    return true;
}

/* These return what is wrong, or NULL. */
static const char *append_value(struct writer *writer, const struct output_field *output, struct slice value,
                                struct buffer *out)
{
    if (output->way == WAY_COPY) {
        native_append(&output->native, value, out);
        return NULL;
    }
    writer->text.size = 0;
    if (!value_print(&output->source, value, output->way == WAY_PRINT ? out : &writer->text))
        return "is not valid in its type or code page (-N keeps the bytes of national text, -C RAW of other)";
    if (output->way == WAY_RECODE && !recode(writer, output, out))
        return "has a character that the file's code page lacks (-w, -N or -C 65001 hold all)";
    if (output->way == WAY_CONVERT && !convert(writer, output, out))
        return "does not fit the type that the format file gives its field";
    return NULL;
}

static void append_zeros(struct buffer *out, size_t count)
{
    memset(buffer_reserve(out, count), 0, count);
    out->size += count;
}

static void append_terminator(const struct file_field *field, struct buffer *out)
{
    memcpy(buffer_reserve(out, SYMBOL_LIMIT), field->terminator.bytes, SYMBOL_LIMIT);
    out->size += field->terminator.size;
}

static const char *finish_terminated(const struct writer *writer, const struct output_field *output,
                                     size_t start, struct buffer *out)
{
    const struct file_layout *layout = &writer->layout;
    const struct file_field *field = output->field;
    const struct symbol *mark = &layout->carriage_return;
    size_t size = out->size - start;

    if (size == 0 && !field_is_text(field))
        return "would be read back as NULL, since its field has no prefix";
    if (size == 0)
        append_zeros(out, size = field_unit(field));
    else if (size == field_unit(field) && field_is_text(field) && bytes_load(out->data + start, size) == 0)
        return "would be read back as the empty string (-n keeps it)";
    if (field == &layout->fields[layout->count - 1] && mark->size > 0 && size >= mark->size &&
        memcmp(out->data + out->size - mark->size, mark->bytes, mark->size) == 0)
        return "ends with a CR, which would be read back as part of the row terminator (choose another with "
               "-r, or -n)";
    append_terminator(field, out);
    for (size_t i = 0; i < COUNT_OF(output->forbidden) && output->forbidden[i]; i++) {
        if (layout_find(layout, field, slice_after(buffer_slice(out), start), output->forbidden[i]) < size)
            return "holds a terminator, so the file could not be read back (choose others with -t and -r, or "
                   "-n)";
    }
    return NULL;
}

/* A field without a length takes the value as it is, which is how one value is written to a file of its own.
 */
static const char *pad(const struct writer *writer, const struct file_field *field, size_t start,
                       struct buffer *out)
{
    size_t size = out->size - start;
    uint8_t blank = field->type == SQL_VARCHAR && writer->settings.encoding.ebcdic ? '@' : ' ';

    if (field->length == 0)
        return NULL;
    if (size > field->length)
        return "is longer than its field in the format file";
    append_zeros(out, field->length - size);
    for (; field_is_text(field) && size < field->length; size += field_unit(field))
        out->data[start + size] = blank;
    return NULL;
}

GENERAL_PATH const char *append_field(struct writer *writer, const struct output_field *output,
                                      struct cell cell, struct buffer *out)
{
    const struct file_field *field = output->field;
    const char *fault = NULL;

    buffer_reserve(out, field->prefix_size);
    out->size += field->prefix_size;

    size_t start = out->size;
    if (!cell.null && (fault = append_value(writer, output, cell.bytes, out)))
        return fault;
    if (field->prefix_size > 0) {
        if (out->size - start >= field_null_prefix(field))
            return "is too long for its field's prefix";
        bytes_store(out->data + start - field->prefix_size, cell.null ? UINT64_MAX : out->size - start,
                    field->prefix_size);
    } else if (!field_is_terminated(field)) {
        fault = cell.null && !field_is_text(field) && field->length > 0 && field->column != NO_COLUMN
                    ? "needs a field with a prefix"
                    : pad(writer, field, start, out);
    } else if (!cell.null) {
        return finish_terminated(writer, output, start, out);
    }
    append_terminator(field, out);
    return fault;
}

/* Copies text that is ASCII and has nothing that could be a terminator or be taken for a part of one, and
 * returns its end. */
FAST_PATH uint8_t *copy_plain(const struct output_field *output, struct slice text, uint8_t *out)
{
    uint8_t first = output->forbidden[0]->bytes[0];
    uint8_t second = output->forbidden[output->forbidden[1] != NULL]->bytes[0];

    for (size_t at = 0; at < text.size; at += VECTOR_SIZE) {
        vector bytes = vector_load(text.data + at);
        unsigned others = vector_bits(bytes | (vector)(bytes == first) | (vector)(bytes == second));

        vector_store(out + at, bytes);
        if (at + vector_first(others | UINT64_C(1) << VECTOR_SIZE) <
            (text.size < at + VECTOR_SIZE ? text.size : at + VECTOR_SIZE))
            return NULL;
    }
    return text.size > 0 && text.data[text.size - 1] >= ' ' ? out + text.size : NULL;
}

/* The usual values of character data. Returns false, having appended nothing, for any other. */
FAST_PATH bool append_usual(const struct output_field *output, struct slice value, struct buffer *out)
{
    const struct symbol *terminator = &output->field->terminator;
    uint8_t *end = NULL;

    if (output->print)
        end = output->print(&output->source, value, buffer_reserve(out, PRINT_MOST_BYTES));
    else if (output->copies_ascii)
        end = copy_plain(output, value, buffer_reserve(out, value.size));
    if (!end)
        return false;
    memcpy(end, terminator->bytes, sizeof(uint64_t));
    out->size = (size_t)(end - out->data) + terminator->size;
    return true;
}

/* A reader drops the first byte order mark, so a value that begins like one gets another in front. */
static void protect_beginning(const struct writer *writer, size_t start, struct buffer *out)
{
    const struct file_field *first = &writer->layout.fields[0];
    size_t size = head_mark_size(slice_after(buffer_slice(out), start));

    if (size == 0 || !field_is_terminated(first) || !field_is_text(first) || writer->encoder)
        return;
    size = first->type == SQL_NVARCHAR ? UTF16_UNIT_SIZE : size;
    buffer_reserve(out, size);
    memmove(out->data + start + size, out->data + start, out->size - start);
    out->size += size;
}

bool writer_append(struct writer *writer, const struct cell *cells, struct buffer *out, struct error *error)
{
    static const struct cell nothing = {.null = true};
    size_t start = out->size;

    for (size_t i = 0; i < writer->layout.count; i++) {
        const struct output_field *output = &writer->fields[i];
        size_t column = output->field->column;
        const struct cell *cell = column == NO_COLUMN ? &nothing : &cells[column];

        if (!cell->null && append_usual(output, cell->bytes, out))
            continue;

        const char *fault = append_field(writer, output, *cell, out);
        if (fault)
            return refuse(output, *cell, fault, error);
    }
    if (!writer->has_begun)
        protect_beginning(writer, start, out);
    writer->has_begun = true;
    return true;
}

bool writer_describe(const struct format_options *options, const struct columns *columns, bool as_xml,
                     struct buffer *out, struct error *error)
{
    struct writer *writer = memory_zeroed(1, sizeof *writer);
    bool made = prepare(writer, options, columns, error);

    if (made && as_xml && format_options_are_binary(options) &&
        (options->field_terminator || options->row_terminator))
        made = error_set(error, ERROR_USAGE, "an XML format file cannot give native data terminators");
    if (made)
        (as_xml ? format_file_write_xml : format_file_write_lines)(&writer->layout, columns, out);
    writer_free(writer);
    return made;
}
