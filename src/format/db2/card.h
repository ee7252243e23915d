/* A LOAD statement, as UNLOAD and DSNTIAUL write it to SYSPUNCH and as High Performance Unload writes it for
 * ASC files. It is kept as it was said: placing.h works out where the fields are. */
#ifndef PARBCP_FORMAT_DB2_CARD_H
#define PARBCP_FORMAT_DB2_CARD_H

#include "format/db2/field.h"
#include "value/column.h"

/* Of WHEN or NULLIF. */
struct card_condition {
    char *field;    /* the one to look at, or NULL for a position */
    uint32_t start; /* from 1 */
    uint32_t end;   /* 0 if not given */
    bool is_text;   /* the value is UTF-8, and yet to be put in the data's encoding */
    size_t size;    /* 0 for no condition */
    uint8_t value[DB2_LONGEST_TEST];
};

struct card_field {
    struct db2_field field;
    uint32_t start; /* from 1; 0 for straight after the one before */
    uint32_t end;   /* 0 if not given */
    bool mixed;
    bool sized_by_column;
    bool is_flag; /* it only tells whether another is NULL */
    struct card_condition null;
    const struct column *column; /* where the card is silent, this speaks; may be NULL */
};

/* INTO TABLE and what follows it. */
struct card_clause {
    char *table;
    char *schema; /* or NULL */
    struct card_condition when;
    struct card_field *fields;
    size_t count;
};

struct card {
    struct card_clause *clauses; /* at least one, each with at least one field that is not a flag */
    size_t count;
    unsigned single_page; /* these are 0 where the card names none */
    unsigned mixed_page;
    unsigned double_page;
    bool ieee_floats;
    bool spanned;
    uint32_t record_length;
};

/* Failures are ERROR_USAGE, and card_free is due after them too. Only card_read_file's messages name the
 * file. */
bool card_read(struct card *card, struct slice text, struct error *error);
bool card_read_file(struct card *card, const char *path, struct error *error);
void card_free(struct card *card);

/* Returns a field that has nothing said about it, valid until the next one is added. */
struct card_field *card_add_field(struct card_clause *clause);
struct card_clause *card_add_clause(struct card *card);

/* Whether there is nothing binary in the clause's records. */
bool card_is_all_text(const struct card_clause *clause);

/* Replaces the layout's fields by the clause's, without the flags. */
void card_list_fields(const struct card_clause *clause, struct db2_layout *layout);

/* The grammar's parts. */
struct tokens;
bool card_read_field(struct tokens *tokens, const struct card *card, struct card_field *field);
bool card_read_condition(struct tokens *tokens, struct card_condition *condition);
bool card_read_method_l(struct tokens *tokens, struct card *card);

#endif
