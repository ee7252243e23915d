/* Choosing among the dialects that the options leave open. */
#ifndef PARBCP_FORMAT_DELIMITED_CHOICE_H
#define PARBCP_FORMAT_DELIMITED_CHOICE_H

#include "format/delimited/trial.h"

/* The best reading of the head, which has a problem if it is ambiguous or does not fit the table. */
struct trial choose_trial(struct head *head, const struct dialect *start, bool delimiter_given);

#endif
