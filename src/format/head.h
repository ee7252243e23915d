/* What the head of a text file says about its encoding. Nothing is guessed: a byte order mark is believed,
 * and an encoding that the bytes plainly contradict is refused. */
#ifndef PARBCP_FORMAT_HEAD_H
#define PARBCP_FORMAT_HEAD_H

#include "format/settings.h"

/* Completes settings->encoding, and gives the size of the byte order mark. Fails with ERROR_USAGE. */
bool head_settle_encoding(struct settings *settings, struct slice head, size_t *mark_size,
                          struct error *error);

#endif
