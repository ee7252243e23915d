#include "target/references.h"

bool references_read(struct connection *connection, const struct table *table, struct answer *references,
                     struct error *error)
{
    return query_run(connection, references, error,
                     "SELECT referenced_object_id FROM sys.foreign_keys WHERE parent_object_id = $I AND "
                     "is_disabled = 0",
                     table->object_id);
}

bool references_include(const struct answer *references, int64_t object_id)
{
    for (size_t row = 0; row < references->rows; row++) {
        if (answer_integer(references, row, 0) == object_id)
            return true;
    }
    return false;
}
