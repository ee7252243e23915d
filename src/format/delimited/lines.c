/* Delimited text as bcp counts and shows it: line by line, whatever the lines may have to do with each other.
 */
#include "base/memory.h"
#include "format/delimited/delimited.h"

bool delimited_cut_lines(const struct format *format, struct window window, uint64_t line,
                         uint64_t most_lines, struct cut *cut, struct error *error)
{
    struct delimited apart = *(const struct delimited *)format;

    /* Quoted records may have several lines each. Records of one field are never parts of another. */
    if (dialect_is_quoted(&apart.dialect))
        most_lines = 1;
    else
        apart.dialect.piece_count = 1;
    return delimited_cut(&apart.format, window, line, most_lines, SIZE_MAX, cut, error);
}

void delimited_show(const struct format *format, struct slice bytes, struct buffer *out)
{
    const struct dialect *dialect = &((const struct delimited *)format)->dialect;
    struct pieces pieces = {0};
    struct decoder decoder;
    struct record record;

    decoder_open(&decoder, dialect->encoding);
    for (const char *before = ""; record_read(dialect, bytes, true, (struct pieces){0}, &record);
         before = "\n") {
        pieces.capacity = record.piece_count;
        pieces.items = memory_resize(pieces.items, pieces.capacity, sizeof *pieces.items);
        record_read(dialect, bytes, true, pieces, &record);
        for (size_t i = 0; i < record.piece_count - (dialect->trailing && record_fits(dialect, &record));
             i++) {
            struct slice text = pieces.items[i].text;

            decoder_convert(&decoder, &text);
            buffer_append_text(out, i > 0 ? "\t" : before);
            buffer_append(out, text.data, text.size);
        }
        bytes = slice_after(bytes, record.bytes.size);
    }
    decoder_close(&decoder);
    free(pieces.items);
}
