/* Conversion between types, as CAST and assignment do it. */
#ifndef TESTSERVER_DATA_CONVERT_H
#define TESTSERVER_DATA_CONVERT_H

#include "base/error.h"
#include "data/type.h"
#include "data/value.h"

#define STYLE_ASSIGNMENT (-1) /* a value that is too long is an error, where CAST cuts it */
#define STYLE_ISO_TEXT 121

/* Fails if the conversion is never allowed, or needs a CAST that is not there. */
bool convert_check(struct type from, struct type to, bool is_explicit, struct error *error);

/* `style` is CONVERT's, or STYLE_ASSIGNMENT. The result may point into `scratch`; the input must not. */
bool convert_value(struct type from, struct type to, int style, struct value *value, struct buffer *scratch,
                   struct error *error);

/* Appends the value as an error message would show it. */
void convert_describe(struct type type, struct value value, struct buffer *out);

#endif
