/* How a table is stored: its indexes, its partitions and its rules for locks. */
#ifndef PARBCP_TARGET_STRUCTURE_H
#define PARBCP_TARGET_STRUCTURE_H

#include "transport/connection.h"
#include "value/order.h"

enum storage {
    STORAGE_UNKNOWN, /* a view, or the login may not read the catalog */
    STORAGE_HEAP,
    STORAGE_ROWSTORE,
    STORAGE_COLUMNSTORE,
    STORAGE_MEMORY,
};

struct index {
    char *name;
    bool clustered;
    bool columnstore;
    bool unique;
    bool filtered;
    bool ignores_duplicates;
    char *compression;     /* as DATA_COMPRESSION takes it, or NULL for none */
    struct sort_key *keys; /* none for a columnstore, or where one is a hidden column */
    size_t key_count;
};

struct partitioning {
    unsigned count; /* 0 for a table that is not partitioned */
    size_t column;
    char *scheme; /* these names are not quoted */
    char *function;
    int64_t function_id;
    bool boundary_on_right;
};

struct structure {
    enum storage storage;
    struct index *indexes; /* the enabled ones; a clustered one comes first */
    size_t index_count;
    char *heap_compression;
    struct partitioning partitioning;
    bool escalates_locks;
    bool locks_on_bulk_load; /* the table option that acts as a standing TABLOCK */
    bool refers_to_itself;   /* by an enabled foreign key */
};

/* `structure` starts as {0}, and stays STORAGE_UNKNOWN where the login may not read these parts of the
 * catalog. Columns are given as indexes into `columns`. */
bool structure_read(struct connection *connection, int64_t object_id, const struct columns *columns,
                    struct structure *structure, struct error *error);
void structure_free(struct structure *structure);

#endif
