/* date, time, datetime2, datetimeoffset, datetime and smalldatetime. See moment.h for their last step. */
#ifndef PARBCP_VALUE_TEMPORAL_H
#define PARBCP_VALUE_TEMPORAL_H

#include "value/convert.h"

/* On success the caller frees converter->formats. */
bool temporal_prepare(struct converter *converter, const struct value_options *options, struct error *error);

#endif
