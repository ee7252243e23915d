/* Text inside the server is UTF-8. These convert it to and from Windows code pages, UTF-16 among them.
 * As in SQL Server, a character that cannot be converted becomes a question mark. */
#ifndef TESTSERVER_DATA_CHARSET_H
#define TESTSERVER_DATA_CHARSET_H

#include "base/buffer.h"

#define CODE_PAGE_UTF16 1200
#define CODE_PAGE_UTF8 65001

/* Both append to `out`. */
void charset_decode(int code_page, struct slice bytes, struct buffer *out);
void charset_encode(int code_page, struct slice text, struct buffer *out);

bool charset_is_ascii(struct slice text);

/* Removes the first character from `text`, which is not empty, and returns it. */
uint32_t charset_next(struct slice *text);

/* Closes the converters that the calling thread has opened. */
void charset_release(void);

#endif
