/* What the user said about the inputs' form, as typed. NULL or 0 leaves a choice to format_settle. */
#ifndef PARBCP_FORMAT_OPTIONS_H
#define PARBCP_FORMAT_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

#define FORMAT_DEFAULT_RECORD_LIMIT ((uint64_t)256 << 20)

struct format_options {
    const char *field_terminator; /* with bcp's escapes, or as 0x and hex digits */
    const char *row_terminator;
    const char *quote;
    const char *encoding;
    const char *decimal_point;
    const char *date_format;
    const char *time_format;
    const char *timestamp_format;
    const char *binary; /* "hex" or "raw" */
    const char *lob_folder;
    const char *lob_encoding; /* of the side data that goes to nchar, nvarchar and ntext columns */
    const char *skip_lines;   /* a number; "0" also says that no line is a header */
    const char *null_text;
    const char *columns;
    const char *modified_by;
    bool no_quote;
    bool round;
    uint64_t record_limit;
};

/* Finds, as ERROR_USAGE, what is wrong with the options whatever the table and the inputs are. */
bool format_options_check(const struct format_options *options, struct error *error);

#endif
