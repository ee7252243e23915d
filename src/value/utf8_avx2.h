/* The fast path of utf8.c for text that is not ASCII, on x86-64 processors that have AVX2. */
#ifndef PARBCP_VALUE_UTF8_AVX2_H
#define PARBCP_VALUE_UTF8_AVX2_H

#include "value/utf8.h"

/* NULL on any other processor. The result copies when `unit_size` is 1, and makes UTF-16 when it is 2. */
utf8_run_taker *utf8_avx2_run_taker(size_t unit_size);

/* Converts the front of `text` to a single-byte page. It takes nothing on other processors, or if it meets a
 * fault, which it leaves to the caller to find. */
struct utf8_run utf8_avx2_narrow(const struct code_page *page, struct slice text, uint8_t *out);

#endif
