/* EBCDIC text that has only ASCII's characters, which most has, turned into ASCII a vector at a time. */
#ifndef PARBCP_FORMAT_DB2_ASCII_H
#define PARBCP_FORMAT_DB2_ASCII_H

#include "format/decoder.h"

struct ascii_table;

/* `text` is padded, and so is the room at `out`. A character that is not ASCII becomes a byte that is not
 * valid UTF-8, which every converter refuses, and so may a control character. */
typedef void ascii_translator(const struct ascii_table *table, struct slice text, uint8_t *out);

struct ascii_table {
    uint8_t bytes[UINT8_MAX + 1];
    ascii_translator *translate;
};

void ascii_table_fill(struct ascii_table *table, struct decoder *decoder);

/* Those that this processor can run, the fastest first, and then NULL. */
#define ASCII_MOST_TRANSLATORS 4
void ascii_list_translators(ascii_translator *translators[ASCII_MOST_TRANSLATORS]);

#endif
