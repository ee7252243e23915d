/* Binary records may begin with a compressed file's magic bytes by chance. They do not go on to decompress.
 */
#ifndef PARBCP_SOURCE_TRIAL_H
#define PARBCP_SOURCE_TRIAL_H

#include "source/packing.h"

/* More than the first block of any compressed file. */
#define TRIAL_HEAD_SIZE (256 * KIB)

/* `head` has the packing's magic, and is TRIAL_HEAD_SIZE bytes or more unless the input is shorter. */
bool trial_confirms(const struct packing *packing, struct slice head);

#endif
