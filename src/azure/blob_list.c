#include "azure/blob_list.h"

#include <libxml/parser.h>

#include "azure/url.h"
#include "base/memory.h"

static bool is_named(const xmlNode *node, const char *name)
{
    return node && node->type == XML_ELEMENT_NODE && strcmp((const char *)node->name, name) == 0;
}

static const xmlNode *child_of(const xmlNode *parent, const char *name)
{
    const xmlNode *child = parent ? parent->children : NULL;

    while (child && !is_named(child, name))
        child = child->next;
    return child;
}

static const char *text_of(const xmlNode *parent, const char *name)
{
    const xmlNode *child = child_of(parent, name);

    return child && child->children && child->children->type == XML_TEXT_NODE
               ? (const char *)child->children->content
               : "";
}

static char *name_of(const xmlNode *item)
{
    const xmlNode *element = child_of(item, "Name");
    xmlChar *encoded = element ? xmlGetProp(element, (const xmlChar *)"Encoded") : NULL;
    const char *name = text_of(item, "Name");
    bool is_escaped = encoded && strcmp((const char *)encoded, "true") == 0;

    xmlFree(encoded);
    return is_escaped ? url_unescape(slice_of(name)) : memory_copy_text(name);
}

/* An account with a hierarchical namespace lists its folders as empty blobs. */
static bool add_item(struct blob_list *list, const xmlNode *item)
{
    const xmlNode *properties = child_of(item, "Properties");
    char *name = name_of(item);

    if (!name || !*name) {
        free(name);
        return false;
    }

    bool has_slash = name[strlen(name) - 1] == '/';
    struct blob_entry entry = {
        .version = blob_version_from(text_of(properties, "Etag")),
        .is_folder = has_slash || strcmp(text_of(properties, "ResourceType"), "directory") == 0 ||
                     strcasecmp(text_of(child_of(item, "Metadata"), "hdi_isfolder"), "true") == 0,
    };
    entry.name = memory_printf("%s%s", name, entry.is_folder && !has_slash ? "/" : "");
    free(name);

    bool sound = entry.is_folder ||
                 (*entry.version.text && blob_read_size(text_of(properties, "Content-Length"), &entry.size));
    list->items = memory_room_for_next(list->items, list->count, sizeof entry);
    list->items[list->count++] = entry;
    return sound;
}

/* Returns the next page's marker, "" after the last page, or NULL for what is not a listing. */
static char *read_page(struct slice page, struct blob_list *list)
{
    xmlDoc *document =
        xmlReadMemory((const char *)page.data, (int)page.size, NULL, NULL,
                      XML_PARSE_NONET | XML_PARSE_NOCDATA | XML_PARSE_NOERROR | XML_PARSE_NOWARNING);
    const xmlNode *root = xmlDocGetRootElement(document);
    const xmlNode *items = is_named(root, "EnumerationResults") ? child_of(root, "Blobs") : NULL;
    bool sound = items != NULL;

    for (const xmlNode *item = items ? items->children : NULL; sound && item; item = item->next) {
        if (is_named(item, "Blob") || is_named(item, "BlobPrefix"))
            sound = add_item(list, item);
    }

    char *marker = sound ? memory_copy_text(text_of(root, "NextMarker")) : NULL;
    xmlFreeDoc(document);
    return marker;
}

static char *fetch_page(struct azure *azure, const struct blob_url *prefix, bool deep, const char *marker,
                        struct blob_list *list, struct error *error)
{
    struct blob_url container = blob_url_with_name(prefix, "");
    struct buffer fields = {0};
    char *next = NULL;

    buffer_append_text(&fields, "restype=container&comp=list&include=metadata");
    if (*prefix->name)
        url_append_field(&fields, "prefix", prefix->name);
    if (!deep)
        url_append_field(&fields, "delimiter", "/");
    if (*marker)
        url_append_field(&fields, "marker", marker);

    struct blob_call call = {
        .azure = azure, .url = &container, .cancel = azure->cancel, .fields = buffer_text(&fields)};
    if (blob_call_perform(&call, (struct http_request){.method = "GET"}, error)) {
        next = read_page(buffer_slice(&call.exchange.body), list);
        if (!next || (*next && strcmp(next, marker) == 0)) {
            error_set(error, ERROR_FAILED, "the answer is not a list of blobs, or one that never ends");
            blob_blame(prefix, error);
            free(next);
            next = NULL;
        }
    }
    http_end(&call.exchange);
    buffer_free(&fields);
    blob_url_free(&container);
    return next;
}

static int compare_entries(const void *left, const void *right)
{
    return strcmp(((const struct blob_entry *)left)->name, ((const struct blob_entry *)right)->name);
}

static void put_in_order(struct blob_list *list)
{
    size_t count = 1;

    qsort(list->items, list->count, sizeof *list->items, compare_entries);
    for (size_t i = 1; i < list->count; i++) {
        if (compare_entries(&list->items[i], &list->items[count - 1]) == 0)
            free(list->items[i].name);
        else
            list->items[count++] = list->items[i];
    }
    list->count = count;
}

bool blob_list_read(struct azure *azure, const struct blob_url *prefix, bool deep, struct blob_list *list,
                    struct error *error)
{
    char *marker = memory_copy_text("");

    *list = (struct blob_list){0};
    do {
        char *next =
            cancel_check(azure->cancel, error) ? fetch_page(azure, prefix, deep, marker, list, error) : NULL;

        free(marker);
        marker = next;
    } while (marker && *marker);

    bool listed = marker != NULL;
    free(marker);
    if (list->count > 0)
        put_in_order(list);
    return listed;
}

bool blob_list_has(const struct blob_list *list, const char *name)
{
    struct blob_entry wanted = {.name = (char *)name};

    return list->count > 0 && bsearch(&wanted, list->items, list->count, sizeof wanted, compare_entries);
}

void blob_list_free(struct blob_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i].name);
    free(list->items);
    *list = (struct blob_list){0};
}
