/* Text in aligned columns, for the summary. */
#ifndef PARBCP_VERIFY_SHEET_H
#define PARBCP_VERIFY_SHEET_H

#include "load/task.h"
#include "value/column.h"

/* Start with `alignments`: for each column, 'l' or 'r'. */
struct sheet {
    const char *alignments;
    char **cells; /* row after row */
    size_t count;
};

/* Each fills the next cell. Long text is cut short. */
void sheet_add(struct sheet *sheet, struct slice text);
void sheet_add_texts(struct sheet *sheet, const char *first, ...) __attribute__((sentinel));
void sheet_add_count(struct sheet *sheet, uint64_t count);

/* Fills two cells with a column's name and type, and returns a JSON object with the same. */
json_t *sheet_add_column(struct sheet *sheet, const struct column *column);

/* Adds the sheet to the summary, after an empty line, and frees it. */
void sheet_finish(struct sheet *sheet, struct task *task);

/* A value's text for the report: whole unless it is very long, and with any NUL in it. */
json_t *sheet_report_value(struct slice text);

#endif
