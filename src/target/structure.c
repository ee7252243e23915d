#include "target/structure.h"

#include "base/memory.h"
#include "target/query.h"

#define PERMISSION_DENIED 229
#define ESCALATION_DISABLED 1

/* As in sys.indexes. */
enum index_type {
    TYPE_HEAP = 0,
    TYPE_CLUSTERED = 1,
    TYPE_CLUSTERED_COLUMNSTORE = 5,
    TYPE_COLUMNSTORE = 6,
};

/* A row for each column that is a key of an index, or partitions it. The partitions of a table may differ in
 * their compression; the last is the likeliest to be loaded. */
static const char indexes_query[] =
    "SELECT t.lock_escalation, t.lock_on_bulk_load, t.is_memory_optimized,"
    " (SELECT COUNT(*) FROM sys.foreign_keys f WHERE f.parent_object_id = t.object_id"
    " AND f.referenced_object_id = t.object_id AND f.is_disabled = 0),"
    " i.index_id, i.name, i.type, i.is_unique, i.has_filter, i.ignore_dup_key, i.data_space_id,"
    " (SELECT TOP (1) p.data_compression FROM sys.partitions p WHERE p.object_id = t.object_id"
    " AND p.index_id = i.index_id ORDER BY p.partition_number DESC),"
    " COL_NAME(t.object_id, c.column_id), c.key_ordinal, c.is_descending_key, c.partition_ordinal"
    " FROM sys.tables t JOIN sys.indexes i ON i.object_id = t.object_id"
    " LEFT JOIN sys.index_columns c ON c.object_id = i.object_id AND c.index_id = i.index_id"
    " AND (c.key_ordinal > 0 OR c.partition_ordinal > 0)"
    " WHERE t.object_id = $I AND i.is_disabled = 0 AND i.is_hypothetical = 0"
    " ORDER BY i.index_id, c.key_ordinal";

enum {
    TABLE_ESCALATION,
    TABLE_LOCKS_ON_BULK_LOAD,
    TABLE_IN_MEMORY,
    TABLE_OWN_FOREIGN_KEYS,
    INDEX_ID,
    INDEX_NAME,
    INDEX_TYPE,
    INDEX_UNIQUE,
    INDEX_FILTERED,
    INDEX_IGNORES_DUPLICATES,
    INDEX_DATA_SPACE,
    INDEX_COMPRESSION,
    KEY_NAME,
    KEY_ORDINAL,
    KEY_DESCENDING,
    KEY_PARTITIONS,
};

static const char partitioning_query[] =
    "SELECT s.name, f.name, f.function_id, f.fanout, f.boundary_value_on_right FROM sys.partition_schemes s"
    " JOIN sys.partition_functions f ON f.function_id = s.function_id WHERE s.data_space_id = $I";

enum {
    SCHEME_NAME,
    FUNCTION_NAME,
    FUNCTION_ID,
    FUNCTION_FANOUT,
    FUNCTION_ON_RIGHT,
};

/* Gives columns->count for a name that is not there. */
static size_t column_at(const struct answer *answer, size_t row, const struct columns *columns)
{
    size_t column = 0;

    while (column < columns->count &&
           strcmp(columns->items[column].name, answer_text(answer, row, KEY_NAME)) != 0)
        column++;
    return column;
}

static char *compression_at(const struct answer *answer, size_t row)
{
    static const char *const names[] = {NULL, "ROW", "PAGE", NULL, "COLUMNSTORE_ARCHIVE"};
    uint64_t number = (uint64_t)answer_integer(answer, row, INDEX_COMPRESSION);

    return number < COUNT_OF(names) && names[number] ? memory_copy_text(names[number]) : NULL;
}

/* Takes the rows from `first` up to `end`, which are those of one index. */
static void add_index(struct structure *structure, const struct answer *answer, size_t first, size_t end,
                      const struct columns *columns)
{
    int64_t type = answer_integer(answer, first, INDEX_TYPE);
    struct index index = {
        .name = memory_copy_text(answer_text(answer, first, INDEX_NAME)),
        .clustered = type == TYPE_CLUSTERED || type == TYPE_CLUSTERED_COLUMNSTORE,
        .columnstore = type == TYPE_COLUMNSTORE || type == TYPE_CLUSTERED_COLUMNSTORE,
        .unique = answer_integer(answer, first, INDEX_UNIQUE),
        .filtered = answer_integer(answer, first, INDEX_FILTERED),
        .ignores_duplicates = answer_integer(answer, first, INDEX_IGNORES_DUPLICATES),
        .compression = compression_at(answer, first),
        .keys = memory_zeroed(end - first, sizeof *index.keys),
    };
    bool has_keys = !index.columnstore;

    for (size_t row = first; row < end; row++) {
        struct sort_key key = {column_at(answer, row, columns), answer_integer(answer, row, KEY_DESCENDING)};

        if (answer_integer(answer, row, KEY_ORDINAL) > 0) {
            index.keys[index.key_count++] = key;
            has_keys &= key.column < columns->count;
        }
    }
    if (!has_keys)
        index.key_count = 0;
    if (index.clustered)
        structure->storage = index.columnstore ? STORAGE_COLUMNSTORE : STORAGE_ROWSTORE;
    structure->indexes = memory_room_for_next(structure->indexes, structure->index_count, sizeof index);
    structure->indexes[structure->index_count++] = index;
}

static void take_indexes(struct structure *structure, const struct answer *answer,
                         const struct columns *columns)
{
    structure->storage = STORAGE_HEAP;
    structure->escalates_locks = answer_integer(answer, 0, TABLE_ESCALATION) != ESCALATION_DISABLED;
    structure->locks_on_bulk_load = answer_integer(answer, 0, TABLE_LOCKS_ON_BULK_LOAD);
    structure->refers_to_itself = answer_integer(answer, 0, TABLE_OWN_FOREIGN_KEYS);
    for (size_t first = 0, end = 0; first < answer->rows; first = end) {
        while (end < answer->rows &&
               answer_integer(answer, end, INDEX_ID) == answer_integer(answer, first, INDEX_ID))
            end++;
        if (answer_integer(answer, first, INDEX_TYPE) == TYPE_HEAP)
            structure->heap_compression = compression_at(answer, first);
        else
            add_index(structure, answer, first, end, columns);
    }
    if (answer_integer(answer, 0, TABLE_IN_MEMORY))
        structure->storage = STORAGE_MEMORY;
}

/* The table lies where its heap or its clustered index does. */
static bool read_partitioning(struct connection *connection, const struct answer *indexes,
                              const struct columns *columns, struct partitioning *partitioning,
                              struct error *error)
{
    struct answer answer = {0};
    size_t row = 0;

    while (row < indexes->rows && answer_integer(indexes, row, KEY_PARTITIONS) == 0)
        row++;
    if (row == indexes->rows || answer_integer(indexes, row, INDEX_ID) > 1 ||
        column_at(indexes, row, columns) == columns->count)
        return true;

    bool read = query_run(connection, &answer, error, partitioning_query,
                          answer_integer(indexes, row, INDEX_DATA_SPACE));
    if (read && answer.rows > 0)
        *partitioning = (struct partitioning){
            .count = (unsigned)answer_integer(&answer, 0, FUNCTION_FANOUT),
            .column = column_at(indexes, row, columns),
            .scheme = memory_copy_text(answer_text(&answer, 0, SCHEME_NAME)),
            .function = memory_copy_text(answer_text(&answer, 0, FUNCTION_NAME)),
            .function_id = answer_integer(&answer, 0, FUNCTION_ID),
            .boundary_on_right = answer_integer(&answer, 0, FUNCTION_ON_RIGHT),
        };
    answer_free(&answer);
    return read;
}

bool structure_read(struct connection *connection, int64_t object_id, const struct columns *columns,
                    struct structure *structure, struct error *error)
{
    struct answer answer = {0};
    bool read = query_run(connection, &answer, error, indexes_query, object_id);

    if (read && answer.rows > 0) {
        take_indexes(structure, &answer, columns);
        read = read_partitioning(connection, &answer, columns, &structure->partitioning, error);
    }
    answer_free(&answer);
    if (!read)
        structure_free(structure);
    return read || (error->kind == ERROR_SERVER && error->number == PERMISSION_DENIED);
}

void structure_free(struct structure *structure)
{
    for (size_t i = 0; i < structure->index_count; i++) {
        free(structure->indexes[i].name);
        free(structure->indexes[i].compression);
        free(structure->indexes[i].keys);
    }
    free(structure->indexes);
    free(structure->heap_compression);
    free(structure->partitioning.scheme);
    free(structure->partitioning.function);
    *structure = (struct structure){0};
}
