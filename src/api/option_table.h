/* Each option: how it is spelled, what it takes and where in struct settings that goes. */
#ifndef PARBCP_API_OPTION_TABLE_H
#define PARBCP_API_OPTION_TABLE_H

#include <parbcp/parbcp.h>

enum option_kind {
    OPTION_FLAG,   /* bool */
    OPTION_TEXT,   /* const char *, not empty */
    OPTION_STRING, /* const char *, perhaps empty */
    OPTION_LIST,   /* struct words, one more each time */
    OPTION_CHOICE, /* an enum: `least` for the first of the argument's words, and so on */
    OPTION_NUMBER, /* unsigned */
    OPTION_COUNT,  /* uint64_t */
    OPTION_SIZE,   /* uint64_t, from a number with a unit */
    OPTION_SHARD,  /* I/N, into shard_index and shard_count */
};

struct option_entry {
    struct parbcp_option shown;
    enum option_kind kind;
    size_t offset;
    uint64_t least;
    uint64_t most;
    const char *preset;   /* its default */
    const char *variable; /* of the environment, read before any option */
};

extern const struct option_entry option_table[];
extern const size_t option_count;

#endif
