/* A rejected record as the ledger and the error file's reasons keep it: a JSON object with "line", "byte",
 * "size" and "reason", and where they apply "column", "type", "field" and the server's "error" number. */
#ifndef PARBCP_LOAD_REJECT_H
#define PARBCP_LOAD_REJECT_H

#include "base/json.h"
#include "format/format.h"

json_t *reject_from_parser(const struct reject *reject);
json_t *reject_from_server(struct block record, const struct error *refusal);

uint64_t reject_offset(const json_t *reject);
size_t reject_size(const json_t *reject);

/* Whether the rejects lie in order between two offsets, as those read from a ledger must. */
bool rejects_lie_within(const json_t *rejects, uint64_t start, uint64_t end);

/* Appends, for example: tx.dat:48211: column AMOUNT decimal(9,2): "7.995" has 3 fraction digits */
void reject_describe(const json_t *reject, const char *input_name, struct buffer *out);

#endif
