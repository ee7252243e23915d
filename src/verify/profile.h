/* What check says of each column's values: NULLs, minimum, maximum and greatest length. */
#ifndef PARBCP_VERIFY_PROFILE_H
#define PARBCP_VERIFY_PROFILE_H

#include "verify/rows.h"

struct profiles;

/* `columns` outlives the result. */
struct profiles *profiles_new(const struct columns *columns);
void profiles_free(struct profiles *profiles);

/* For the rows of inputs. */
struct row_visitor profiles_visitor(struct profiles *profiles);

/* Puts the columns into the summary and the report, given how many rows were visited. */
void profiles_summarize(const struct profiles *profiles, const struct load *load);

#endif
