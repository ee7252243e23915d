/* Works out where a card's fields lie and how long they are. A length that the card leaves out is the room up
 * to the next thing that it names or, failing that, what the field's column would need. */
#ifndef PARBCP_FORMAT_DB2_PLACING_H
#define PARBCP_FORMAT_DB2_PLACING_H

#include "format/db2/card.h"

struct card_encodings {
    struct encoding text;
    struct encoding graphic;
};

struct placing {
    struct db2_field *unpadded; /* after each of these, the next part of a record begins */
    size_t unpadded_count;
    size_t extent;        /* of what lies in the first part, with padded values at their longest */
    const char *open_end; /* the name of a field whose length only its column gave, or nothing did; or NULL */
    bool unbounded;       /* nothing did */
    struct db2_test when;
};

/* Completes each db2_field of the clause, which outlives the placing. Fails with ERROR_USAGE, and
 * placing_free is due even then. */
bool placing_make(struct placing *placing, struct card_clause *clause, const struct card_encodings *encodings,
                  struct error *error);
void placing_free(struct placing *placing);

/* Only the clause's WHEN, for a table whose fields are not wanted. */
bool placing_make_when(struct db2_test *when, struct card_clause *clause,
                       const struct card_encodings *encodings, struct error *error);

#endif
