/* From a record's fields to a row. Bytes that are the column's value already go as they are. All others
 * become UTF-8 text, so that the converters judge native values by the same rules as any. */
#include "base/memory.h"
#include "base/text.h"
#include "format/assembly.h"
#include "format/bcp/fields.h"
#include "format/bcp/native.h"
#include "value/print.h"

#define SHOWN_VALUE_SIZE 80

struct fields_parser {
    struct parser parser;
    const struct fields_format *format;
    struct assembler assembler;
    struct error open_error; /* from the assembler, since parser_new cannot fail */
    struct decoder decoder;
    struct cell *cells;
    struct field *fields;
    struct buffer *texts; /* one for each field */
    struct buffer reason;
};

struct parser *fields_parser_new(const struct format *base)
{
    const struct fields_format *format = (const struct fields_format *)base;
    struct fields_parser *parser = memory_zeroed(1, sizeof *parser);

    parser->parser.format = base;
    parser->format = format;
    parser->cells = memory_zeroed(format->layout.count, sizeof *parser->cells);
    parser->fields = memory_zeroed(format->layout.count, sizeof *parser->fields);
    parser->texts = memory_zeroed(format->layout.count, sizeof *parser->texts);
    decoder_open(&parser->decoder, &format->settings.encoding);
    assembler_open(&parser->assembler, format->table, &format->mapping, &format->decoded,
                   &parser->open_error);
    return &parser->parser;
}

void fields_parser_free(struct parser *base)
{
    struct fields_parser *parser = (struct fields_parser *)base;

    for (size_t i = 0; i < parser->format->layout.count; i++)
        buffer_free(&parser->texts[i]);
    assembler_close(&parser->assembler);
    decoder_close(&parser->decoder);
    buffer_free(&parser->reason);
    free(parser->cells);
    free(parser->fields);
    free(parser->texts);
    free(parser);
}

/* Replaces `bytes` by their text, which may then lie in `room`. */
static bool make_text(struct decoder *decoder, const struct file_field *field, struct slice *bytes,
                      struct buffer *room)
{
    struct slice text = *bytes;

    room->size = 0;
    if (field->type == SQL_VARCHAR && field->code_page == 0) {
        if (decoder->encoding->form == ENCODING_UTF8)
            return true;
        if (!decoder_convert(decoder, &text))
            return false;
        buffer_append(room, text.data, text.size);
    } else if (field->type == SQL_VARCHAR) {
        if (!value_print(&(struct column){.type = SQL_VARCHAR, .code_page = field->code_page}, text, room))
            return false;
    } else if (!native_print(field->type, text, room)) {
        return false;
    }
    buffer_reserve(room, 0);
    *bytes = buffer_slice(room);
    return true;
}

static bool is_value_already(const struct file_field *field, const struct step *step, struct slice bytes)
{
    const struct column *column = step->converter.column;
    enum sql_type type = field_type_for(column->type);

    if (column->type == SQL_XML || column->type == SQL_JSON || native_size(type) > 0 ||
        bytes.size > step->converter.capacity)
        return false;
    if (type == SQL_VARBINARY)
        return field->type == type || step->is_raw || bytes.size == 0;
    return field->type == type && type != SQL_VARIANT && bytes.size % field_unit(field) == 0 &&
           (type != SQL_VARCHAR ||
            (field->code_page == column->code_page && field->code_page != CODE_PAGE_UTF8));
}

static bool prepare_field(struct fields_parser *parser, const struct step *step)
{
    const struct file_field *field = &parser->format->layout.fields[step->field];
    struct cell cell = parser->cells[step->field];
    struct field *prepared = &parser->fields[step->field];

    if (cell.null) {
        /* An empty field of text follows the rule of delimited text. A prefix leaves no doubt. */
        *prepared = (struct field){cell.bytes, .form = field->prefix_size > 0 ? FIELD_NULL : FIELD_TEXT};
        return true;
    }
    *prepared = (struct field){cell.bytes, .literal = cell.bytes.size == 0 || !field_is_terminated(field)};
    if (is_value_already(field, step, cell.bytes)) {
        prepared->form = FIELD_VALUE;
        return true;
    }
    if (!make_text(&parser->decoder, field, &prepared->text, &parser->texts[step->field]))
        return false;
    if (field->type == SQL_VARIANT && step->converter.column->type == SQL_VARIANT)
        *prepared = (struct field){cell.bytes, .form = FIELD_VALUE};
    return true;
}

static enum outcome reject_bytes(struct fields_parser *parser, const struct step *step, struct block record,
                                 struct row_sink *sink)
{
    const struct file_field *field = &parser->format->layout.fields[step->field];
    struct slice value = parser->cells[step->field].bytes;
    struct buffer *reason = &parser->reason;

    reason->size = 0;
    buffer_append_byte(reason, '"');
    text_append_printable(reason, value, SHOWN_VALUE_SIZE);
    if (field->type == SQL_VARCHAR)
        buffer_append_text(reason, "\" is not valid in the file's code page (-C names it)");
    else
        buffer_printf(reason, "\" is no native value of the type %s", sql_type_name(field->type));
    return assembler_reject(sink, &(struct reject){record, step->converter.column, step->field + 1, value,
                                                   "invalid bytes", buffer_text(reason)});
}

static enum outcome convert_record(struct fields_parser *parser, struct block record, struct row_sink *sink,
                                   struct error *error)
{
    struct assembler *assembler = &parser->assembler;

    for (size_t i = 0; i < assembler->step_count; i++) {
        if (!prepare_field(parser, &assembler->steps[i]))
            return reject_bytes(parser, &assembler->steps[i], record, sink);
    }
    return assembler_add(assembler, parser->fields, record, sink, error);
}

bool fields_convert(struct parser *base, struct block block, uint64_t most_rows, struct row_sink *sink,
                    struct parse_result *result, struct error *error)
{
    struct fields_parser *parser = (struct fields_parser *)base;

    *result = (struct parse_result){.end = block.start};
    if (parser->open_error.kind != ERROR_NONE) {
        *error = parser->open_error;
        return false;
    }
    for (struct slice rest = block.bytes; rest.size > 0 && result->rows < most_rows;) {
        struct split_record split;
        enum split kind = fields_split(parser->format, rest, true, parser->cells, &split);
        struct block record = {{rest.data, split.size}, result->end};

        if (kind > SPLIT_BLANK)
            return error_set(error, ERROR_FAILED, "%s changed while it was read",
                             parser->format->input->name);
        if (sink->rows.size >= sink->flush_size && sink->rows.size > 0 && !sink->flush(sink, error))
            return false;

        enum outcome outcome =
            kind == SPLIT_BLANK ? OUTCOME_REJECTED : convert_record(parser, record, sink, error);
        if (outcome == OUTCOME_FAILED || outcome == OUTCOME_DECLINED)
            return outcome == OUTCOME_DECLINED;
        if (outcome == OUTCOME_ROW) {
            result->rows++;
            result->last_row = record;
        }
        result->end = (struct position){record.start.offset + split.size, record.start.line + 1};
        rest = slice_after(rest, split.size);
    }
    return true;
}

void fields_show(const struct format *base, struct slice record, struct buffer *out)
{
    struct fields_parser *parser = (struct fields_parser *)fields_parser_new(base);
    const struct file_layout *layout = &parser->format->layout;
    struct split_record split;

    fields_split(parser->format, record, true, parser->cells, &split);
    for (size_t i = 0; i < split.field; i++) {
        struct slice text = parser->cells[i].bytes;

        buffer_append_text(out, i > 0 ? "\t" : "");
        if (parser->cells[i].null)
            continue;
        if (make_text(&parser->decoder, &layout->fields[i], &text, &parser->texts[i]))
            buffer_append(out, text.data, text.size);
        else
            value_print(&(struct column){.type = SQL_VARBINARY}, text, out);
    }
    fields_parser_free(&parser->parser);
}
