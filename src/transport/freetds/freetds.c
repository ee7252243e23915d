#include "transport/freetds/freetds.h"

static void freetds_close(struct connection *connection)
{
    struct freetds *freetds = freetds_of(connection);

    if (freetds->process)
        dbclose(freetds->process);
    freetds_unbind(freetds);
}

const struct transport freetds_transport = {
    .state_size = sizeof(struct freetds),
    .hint_limit = 1, /* db-lib keeps the first keyword, drops the rest and reports success */
    .check_bulk = freetds_check_bulk,
    .open = freetds_open,
    .close = freetds_close,
    .query = freetds_query,
    .bulk_begin = freetds_bulk_begin,
    .bulk_write = freetds_bulk_write,
    .bulk_end = freetds_bulk_end,
};
