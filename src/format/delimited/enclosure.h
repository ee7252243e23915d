/* A value in quotes that runs over several lines of a file whose head had no quotes.
 *
 * Each of its lines may look like a whole record. Like any other value in quotes there it is ambiguous, so
 * the cutter keeps its lines together and the parser rejects them as one. */
#ifndef PARBCP_FORMAT_DELIMITED_ENCLOSURE_H
#define PARBCP_FORMAT_DELIMITED_ENCLOSURE_H

#include "format/delimited/record.h"

/* The longest such record that is noticed. Without a limit, no cut after a lone quote would be safe. */
#define ENCLOSURE_LIMIT (16 * KIB)

enum enclosure {
    ENCLOSURE_NONE,
    ENCLOSURE_FOUND,
    ENCLOSURE_UNKNOWN, /* until more bytes come */
};

/* Whether an enclosure may begin in these bytes. */
bool enclosure_is_possible(const struct dialect *dialect, struct slice bytes);

/* Whether `bytes` begin with a record of several lines that fits the table if quotes enclose values. */
enum enclosure enclosure_find(const struct dialect *dialect, struct slice bytes, bool at_end,
                              struct record *record);

#endif
