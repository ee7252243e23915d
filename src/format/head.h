/* What the head of a text file says about its encoding. Nothing is guessed: a byte order mark is believed,
 * and an encoding that the bytes plainly contradict is refused. */
#ifndef PARBCP_FORMAT_HEAD_H
#define PARBCP_FORMAT_HEAD_H

#include "format/settings.h"

/* Of the byte order mark that `bytes` begin with, or 0. */
size_t head_mark_size(struct slice bytes);

/* Completes settings->encoding. Fails with ERROR_USAGE. */
bool head_settle_encoding(struct settings *settings, struct slice head, struct error *error);

#endif
