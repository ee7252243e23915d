/* The tokens of an answer ([MS-TDS] 2.2.7). */
#ifndef TESTSERVER_WIRE_REPLY_H
#define TESTSERVER_WIRE_REPLY_H

#include "base/error.h"
#include "wire/field.h"

struct session;
struct table;

enum tds_token {
    TDS_RETURN_STATUS = 0x79,
    TDS_COLUMNS = 0x81,
    TDS_ERROR = 0xAA,
    TDS_INFO = 0xAB,
    TDS_LOGIN_ACK = 0xAD,
    TDS_FEATURE_ACK = 0xAE,
    TDS_ROW = 0xD1,
    TDS_SPARSE_ROW = 0xD2,
    TDS_CHANGE = 0xE3,
    TDS_DONE = 0xFD,
    TDS_DONE_PROCEDURE = 0xFE,
    TDS_DONE_INSIDE = 0xFF,
};

#define DONE_SIZE 12 /* after its token */

enum done_status {
    DONE_MORE = 0x01,
    DONE_ERROR = 0x02,
    DONE_COUNT = 0x10,
    DONE_ATTENTION = 0x20,
    DONE_SEVERE = 0x100,
};

enum done_command {
    COMMAND_OTHER = 0,
    COMMAND_SELECT = 0xC1,
    COMMAND_INSERT = 0xC3,
    COMMAND_DELETE = 0xC4,
    COMMAND_UPDATE = 0xC5,
    COMMAND_EXECUTE = 0xE0,
    COMMAND_BULK = 0xF0,
};

enum column_flag {
    FLAG_NULLABLE = 0x01,
    FLAG_WRITABLE = 0x08,
    FLAG_IDENTITY = 0x10,
    FLAG_COMPUTED = 0x20,
};

enum environment_change {
    CHANGE_DATABASE = 1,
    CHANGE_PACKET_SIZE = 4,
    CHANGE_COLLATION = 7,
    CHANGE_BEGIN = 8,
    CHANGE_COMMIT = 9,
    CHANGE_ROLLBACK = 10,
    CHANGE_RESET = 18,
    CHANGE_ROUTING = 20,
};

struct reply {
    struct buffer out;
    bool ends_with_done; /* whose "more" bit reply_finish clears */
    bool is_last;        /* the connection closes after it */
};

/* Starts a token; the caller appends its body to the result. */
struct buffer *reply_token(struct session *session, enum tds_token token);

void reply_done(struct session *session, enum tds_token token, unsigned status, enum done_command command,
                int64_t count);

/* Severities up to 10 are information. */
void reply_message(struct session *session, int number, int severity, const char *text);

void reply_text_change(struct session *session, enum environment_change change, const char *now,
                       const char *before);
void reply_bytes_change(struct session *session, enum environment_change change, struct slice now,
                        struct slice before);
void reply_database(struct session *session);

/* Returns the formats to give reply_row, in the session's arena. */
struct field_format *reply_columns(struct session *session, const struct table *result);
void reply_row(struct session *session, const struct field_format *formats, const struct value *values,
               size_t count);

void reply_finish(struct session *session);

#endif
