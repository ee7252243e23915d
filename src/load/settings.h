/* Everything that the user chose. api/option_table.c says which option goes where. */
#ifndef PARBCP_LOAD_SETTINGS_H
#define PARBCP_LOAD_SETTINGS_H

#include "azure/options.h"
#include "format/options.h"
#include "source/source.h"
#include "transport/connection.h"

#define SETTINGS_UNSET UINT64_MAX
#define SETTINGS_MOST_CONNECTIONS 256
#define SETTINGS_MOST_SHARDS 10000

enum setting_switch {
    SWITCH_AUTOMATIC,
    SWITCH_ON,
    SWITCH_OFF
};

struct words {
    char **items;
    size_t count;
};

struct settings {
    const char *table;
    struct words inputs;
    struct connection_options connection;
    struct azure_options azure;
    struct format_options format;
    enum source_reader reader;

    unsigned connections; /* 0 leaves it to the plan */
    uint64_t batch_rows;  /* the same */
    uint64_t memory;
    unsigned retry_seconds;
    unsigned shard_index;
    unsigned shard_count; /* 0 without --shard */

    enum setting_switch tablock;
    bool connections_are_offered; /* by a job: the plan may take fewer */
    bool no_check_constraints;
    bool fire_triggers;
    bool single_transaction;
    const char *order; /* this and the next two are hints, passed on to the server */
    uint64_t rows_per_batch;
    uint64_t kilobytes_per_batch;
    uint64_t max_rate; /* bytes of input a second, or 0 */

    enum setting_switch quoted_identifiers;
    bool xml_format_file;

    bool truncate;
    const char *truncate_partitions;
    const char *upsert_keys;
    const char *delete_when;

    const char *error_path;
    uint64_t max_rejects;
    bool rejects_ok;
    bool bcp_error_file;
    uint64_t expected_rows; /* or SETTINGS_UNSET */
    struct words message_files;

    const char *load_id;
    const char *ledger_table;
    bool no_ledger;

    bool connection_only;
    bool verify;
    bool quick;
    const char *key;
    const char *where;
    uint64_t sample_rows;

    uint64_t sample_bytes;
    const char *chart_path;

    const char *report_path;
    bool quiet;
};

#endif
