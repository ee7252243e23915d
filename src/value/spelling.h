/* Every way to spell a date or a time: the user's formats first, then those that need no option. */
#ifndef PARBCP_VALUE_SPELLING_H
#define PARBCP_VALUE_SPELLING_H

#include "value/pattern.h"

/* The user's formats. */
struct moment_formats {
    struct pattern date;
    struct pattern time;
    struct pattern timestamp;
    size_t last_known; /* the spelling without an option that matched last, and is tried first */
};

/* Fails with ERROR_USAGE. */
bool spelling_compile(struct moment_formats *formats, const struct value_options *options,
                      struct error *error);

/* Whether ISO text means the same with these formats as without. */
bool spelling_agrees_with_iso(const struct moment_formats *formats);

/* Reads the whole of trimmed `text`: a time for a time column, else a date with or without a time. */
enum value_status spelling_read(const struct converter *converter, struct slice text, struct moment *moment);

/* Reads the whole of `text` as nothing, Z, UTC, GMT, or a sign and hh, hhmm or hh:mm. Blanks may lead. */
bool spelling_read_offset(struct slice text, int *offset);

#endif
