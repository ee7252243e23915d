#include "verify/sheet.h"

#include <inttypes.h>
#include <uniwidth.h>

#include "base/memory.h"
#include "base/text.h"

#define MOST_CELL_BYTES 128 /* the longest name that a column can have in ASCII */
#define MOST_REPORTED_BYTES 8000
#define GAP 2

void sheet_add(struct sheet *sheet, struct slice text)
{
    struct buffer printable = {0};

    text_append_printable(&printable, text, MOST_CELL_BYTES);
    sheet->cells = memory_room_for_next(sheet->cells, sheet->count, sizeof *sheet->cells);
    sheet->cells[sheet->count++] = buffer_take_text(&printable);
}

void sheet_add_texts(struct sheet *sheet, const char *first, ...)
{
    va_list others;

    va_start(others, first);
    for (const char *text = first; text; text = va_arg(others, const char *))
        sheet_add(sheet, slice_of(text));
    va_end(others);
}

void sheet_add_count(struct sheet *sheet, uint64_t count)
{
    char *text = memory_printf("%" PRIu64, count);

    sheet_add(sheet, slice_of(text));
    free(text);
}

json_t *sheet_add_column(struct sheet *sheet, const struct column *column)
{
    struct buffer type = {0};

    column_append_type(&type, column);
    sheet_add_texts(sheet, column->name, buffer_text(&type), NULL);

    json_t *object = json_pack("{s:o, s:s}", "name", json_text(column->name), "type", buffer_text(&type));
    buffer_free(&type);
    return object;
}

static int width_of(const char *text)
{
    return u8_strwidth((const uint8_t *)text, "UTF-8");
}

void sheet_finish(struct sheet *sheet, struct task *task)
{
    size_t columns = strlen(sheet->alignments);
    int *widths = memory_zeroed(columns, sizeof *widths);
    struct buffer line = {0};

    for (size_t i = 0; i < sheet->count; i++) {
        if (width_of(sheet->cells[i]) > widths[i % columns])
            widths[i % columns] = width_of(sheet->cells[i]);
    }
    task_summarize(task, "%s", "");
    for (size_t i = 0; i < sheet->count; i++) {
        int room = widths[i % columns] - width_of(sheet->cells[i]);
        int before = sheet->alignments[i % columns] == 'r' ? room : 0;

        buffer_printf(&line, "%*s%s%*s", before, "", sheet->cells[i], room - before + GAP, "");
        free(sheet->cells[i]);
        if ((i + 1) % columns != 0)
            continue;
        while (line.size > 0 && line.data[line.size - 1] == ' ')
            line.size--;
        task_summarize(task, "%s", buffer_text(&line));
        line.size = 0;
    }
    buffer_free(&line);
    free(sheet->cells);
    free(widths);
}

json_t *sheet_report_value(struct slice text)
{
    json_t *value = text.size <= MOST_REPORTED_BYTES
                        ? json_stringn(text.size ? (const char *)text.data : "", text.size)
                        : NULL;
    struct buffer shortened = {0};

    if (value)
        return value;
    text_append_printable(&shortened, text, MOST_REPORTED_BYTES);
    value = json_text(buffer_text(&shortened));
    buffer_free(&shortened);
    return value;
}
