/* What a Blob URL names: a blob, the data files of a folder, or those that a glob matches. */
#ifndef PARBCP_SOURCE_BLOB_INPUT_H
#define PARBCP_SOURCE_BLOB_INPUT_H

#include "azure/blob_url.h"
#include "source/input.h"

struct input_blob {
    struct azure *azure;
    struct blob_url url;
};

/* The part of inputs_add that deals with URLs. */
bool blob_inputs_add(struct inputs *inputs, const char *word, struct error *error);
void blob_input_free(struct input_blob *blob);

#endif
