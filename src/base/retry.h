/* The pace of trying again, for the server and for Azure alike. */
#ifndef PARBCP_BASE_RETRY_H
#define PARBCP_BASE_RETRY_H

#include <stdatomic.h>
#include <stdbool.h>

/* A host that has never answered is more likely mistyped than failing over. */
#define RETRY_FIRST_CONTACT_SECONDS 3.0

/* Doubles with each failure, less a random part so that clients do not come back together. */
double retry_pause(unsigned failures, double longest);

/* True for one caller every few seconds. `last_note` starts at 0. */
bool retry_is_worth_noting(_Atomic double *last_note);

#endif
