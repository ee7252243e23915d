/* What the IXF and unload formats share: all but how fields are described and where rows end. */
#ifndef PARBCP_FORMAT_DB2_DB2_H
#define PARBCP_FORMAT_DB2_DB2_H

#include "format/db2/field.h"
#include "format/mapping.h"
#include "format/operations.h"
#include "format/settings.h"

/* One row, taken apart. */
struct db2_row {
    struct slice *parts;  /* as many as the layout has */
    size_t size;          /* of its records */
    size_t span;          /* with any records after them that hold no data */
    bool ignored;         /* it is another table's, or holds no data */
    const char *cause;    /* why it is rejected whatever its fields hold, or NULL */
    const char *reason;   /* static, like the cause */
    struct buffer joined; /* for bytes that do not lie in the input as the parts need them */
};

struct db2_format;

/* Takes apart the row that `rest` starts with, in a row whose `ignored` and `cause` are clear. The span is
 * never 0 and never reaches past `rest`, even if the bytes have changed since they were cut. */
typedef void db2_splitter(const struct db2_format *format, struct slice rest, struct db2_row *row);

/* A kind's own structure begins with this. */
struct db2_format {
    struct format format;
    db2_splitter *split;
    const struct columns *table;
    const struct input *input;
    struct format_options options; /* the user's, and the kind's own changes */
    struct settings settings;
    struct db2_layout layout;
    struct mapping mapping;
    char *lob_folder;
    struct buffer header;
    struct buffer description;
    struct buffer signature;
};

static inline void db2_row_split(const struct db2_format *format, struct slice rest, struct db2_row *row)
{
    row->ignored = false;
    row->cause = NULL;
    format->split(format, rest, row);
}

/* The steps of settling, in their order. db2_format_close is due whatever their outcome. */
bool db2_format_open(struct db2_format *format, const struct format_request *request,
                     const struct format_options *options, struct error *error);

/* Gives each field of the layout its column. `source` is what named the fields, such as "the card". */
bool db2_format_map(struct db2_format *format, const char *source, struct error *error);

/* Ends the description and the signature that the kind began, and fills in the summary. */
void db2_format_summarize(struct db2_format *format, size_t first_record, size_t record_size);
void db2_format_close(struct db2_format *format);

/* Sets `span` to that of the row at the front of `rest`, which is not empty, or to 0 if more bytes are
 * needed. Messages say what is wrong, but not where. */
typedef bool db2_measurer(const struct db2_format *format, struct slice rest, bool at_end, size_t *span,
                          struct error *error);

/* format_cut, for the kind whose `measure` is inlined here. The rows before a fault are handed out first. */
static inline __attribute__((always_inline)) bool
db2_cut(const struct db2_format *format, db2_measurer *measure, struct window window, uint64_t line,
        uint64_t most_records, size_t most_bytes, struct cut *cut, struct error *error)
{
    size_t size = 0;
    uint64_t count = 0;

    for (size_t span = 0; size < window.bytes.size && (count == 0 || count < most_records);
         size += span, count++) {
        if (!measure(format, slice_after(window.bytes, size), window.at_end, &span, error)) {
            if (count == 0)
                return error_prefix(error, "%s:%llu: ", format->input->name, (unsigned long long)line);
            break;
        }
        if (span == 0 || (count > 0 && size + span > most_bytes))
            break;
    }
    *cut = (struct cut){.size = size, .records = count, .lines = count};
    return true;
}

/* Fails if a row of `size` bytes, or one that has so many already, is past --max-record. */
static inline bool db2_check_size(const struct db2_format *format, size_t size, struct error *error)
{
    return size <= format->settings.record_limit ||
           error_set(error, ERROR_FAILED, "this record is longer than --max-record allows");
}

struct parser *db2_parser_new(const struct format *format);
void db2_parser_free(struct parser *parser);
bool db2_convert(struct parser *parser, struct block block, uint64_t most_rows, struct row_sink *sink,
                 struct parse_result *result, struct error *error);

#endif
