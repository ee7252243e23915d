/* The functions and collations that translated SQL calls. */
#ifndef TESTSERVER_ENGINE_BUILTIN_H
#define TESTSERVER_ENGINE_BUILTIN_H

#include "engine/session.h"

#define MOST_BUILTIN_ARGUMENTS 6

/* No argument is NULL: if one is, so is the result, without a call. */
struct builtin_call {
    struct session *session;
    struct value arguments[MOST_BUILTIN_ARGUMENTS];
    struct buffer scratch; /* for the result's bytes */
};

struct builtin {
    const char *name;
    int argument_count;
    bool is_deterministic;
    struct value (*run)(struct builtin_call *call);
};

static inline const char *builtin_text(const struct builtin_call *call, int position)
{
    return (const char *)call->arguments[position].bytes.data;
}

static inline struct type builtin_type(const struct builtin_call *call, int position)
{
    return type_unpack(call->arguments[position].integer);
}

/* Those that tell of the server, the session and the catalog. The last has no name. */
extern const struct builtin builtin_properties[];

void builtin_register(struct session *session);

#endif
