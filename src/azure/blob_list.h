/* The blobs whose names start alike. */
#ifndef PARBCP_AZURE_BLOB_LIST_H
#define PARBCP_AZURE_BLOB_LIST_H

#include "azure/blob.h"

/* In the byte order of their names, each once. A folder's name ends with a slash. */
struct blob_list {
    struct blob_entry *items;
    size_t count;
};

/* Lists what starts with the URL's name, through all pages. Unless `deep`, whatever lies past the next slash
 * is one folder. Free the list whatever the outcome. */
bool blob_list_read(struct azure *azure, const struct blob_url *prefix, bool deep, struct blob_list *list,
                    struct error *error);
bool blob_list_has(const struct blob_list *list, const char *name);
void blob_list_free(struct blob_list *list);

#endif
