/* From a result's rows to the records of a data file. What could not be read back as it was is a failure. A
 * writer belongs to one thread. */
#ifndef PARBCP_FORMAT_BCP_WRITER_H
#define PARBCP_FORMAT_BCP_WRITER_H

#include "format/options.h"
#include "value/wire.h"

struct writer;

/* `declared` are the columns that shape the file, and `delivered` the same ones as the cells will hold them.
 * With `cells_are_padded`, SLICE_PADDING readable bytes follow each value. The options outlive the writer;
 * the columns need not. Fails with ERROR_USAGE. */
struct writer *writer_new(const struct format_options *options, const struct columns *declared,
                          const struct columns *delivered, bool cells_are_padded, struct error *error);
void writer_free(struct writer *writer);

/* After a failure, whose message starts with the column, `out` holds part of a record. */
bool writer_append(struct writer *writer, const struct cell *cells, struct buffer *out, struct error *error);

/* Appends the format file that describes such records. */
bool writer_describe(const struct format_options *options, const struct columns *columns, bool as_xml,
                     struct buffer *out, struct error *error);

#endif
