/* The character types, and xml, json and sql_variant, which are sent as text. */
#ifndef PARBCP_VALUE_CHARACTER_H
#define PARBCP_VALUE_CHARACTER_H

#include "value/convert.h"

bool character_prepare(struct converter *converter, struct error *error);

/* Whether the column's text travels as UTF-16. */
bool character_is_wide(const struct column *column);

/* The start of a value without what must not be sent: an XML document's byte order mark and declaration. */
struct slice character_skip_preamble(const struct column *column, struct slice text);

/* Converts whole characters to the column's encoding, with no framing. The terms of utf8.h apply. */
struct encoded character_transcode(const struct converter *converter, struct slice text, uint8_t *out);

#endif
