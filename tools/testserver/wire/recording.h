/* --record: a file for each connection, with the TDS packets that it carried, as they were before encryption.
 * Each line is one packet in hexadecimal, after "> " if the client sent it and "< " if the server did. */
#ifndef TESTSERVER_WIRE_RECORDING_H
#define TESTSERVER_WIRE_RECORDING_H

#include <stdio.h>

#include "base/slice.h"

enum sender {
    SENDER_CLIENT = '>',
    SENDER_SERVER = '<',
};

/* Creates FOLDER/connection-0001.tds, and so on. Ends the program if it cannot. Any thread may call it. */
FILE *recording_open(const char *folder);

/* Does nothing if `recording` is NULL. */
void recording_add(FILE *recording, enum sender sender, struct slice header, struct slice payload);

#endif
