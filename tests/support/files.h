/* Files for tests. Whatever goes wrong here fails the test. */
#ifndef PARBCP_TESTS_FILES_H
#define PARBCP_TESTS_FILES_H

#include "base/buffer.h"

/* The test's own folder, made on first use and removed with all that it holds when the test's process ends.
 */
const char *files_folder(void);

/* The path of `name` in that folder, or `name` itself if it is absolute. Valid until the test ends. */
const char *files_path(const char *name);

/* These make or replace files_path(name), and the folders above it, and return that path. */
const char *files_write(const char *name, struct slice content);
const char *files_write_text(const char *name, const char *text);

/* The content of files_path(name), for the caller to free with buffer_free. */
struct buffer files_read(const char *name);

bool files_exist(const char *name);

#endif
