/* Records that a LOAD statement describes: a z/OS unload, or text in fixed columns. */
#ifndef PARBCP_FORMAT_DB2_UNLOAD_H
#define PARBCP_FORMAT_DB2_UNLOAD_H

#include "format/db2/db2.h"
#include "format/db2/placing.h"

#define RDW_SIZE 4

/* For format_summary's form. Error files keep these words. */
#define UNLOAD_FORM "unload"
#define UNLOAD_FORM_PADDED UNLOAD_FORM " padded"

enum unload_framing {
    UNLOAD_FIXED,
    UNLOAD_RDW, /* each record, or each segment of one, has its length in front */
    UNLOAD_LINES,
};

/* A WHEN, and whether it picks records for the table that is being loaded. */
struct unload_choice {
    struct db2_test when;
    bool ours;
};

struct unload {
    struct db2_format db2;
    struct card card;
    struct placing placing;
    struct unload_choice *choices; /* ours come first */
    size_t choice_count;
    bool has_other_tables;

    enum unload_framing framing;
    size_t start;       /* of the first record, after any byte order mark */
    size_t record_size; /* for a line, without its end */
    uint8_t line_end;
    uint8_t blank;
    bool must_be_whole; /* a short last line without its end is cut off */
    bool pads_lines;    /* they have lost their trailing blanks */
};

bool unload_cut(const struct format *format, struct window window, uint64_t line, uint64_t most_records,
                size_t most_bytes, struct cut *cut, struct error *error);
db2_splitter unload_split;

/* The size that the record descriptor word at `from` gives, or 0 if it is not one. */
size_t unload_rdw_size(const uint8_t *from);

/* The line at the front of `rest` without its end, and in `span` its size with it. */
struct slice unload_line(const struct unload *unload, struct slice rest, size_t *span);

/* An empty line holds no row, unless a row has only one field. Nor does DOS's mark for the end of a file. */
bool unload_skips_line(const struct unload *unload, struct slice line);

/* Settles how records are framed, and refuses an input that plainly is not what the card describes. The
 * fields have been placed and mapped. */
bool unload_fit(struct unload *unload, const struct format_request *request, bool all_text,
                struct error *error);

/* Whether bytes that should be EBCDIC text are ASCII instead. */
bool unload_looks_like_ascii(struct slice text);

#endif
