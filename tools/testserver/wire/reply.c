#include "wire/reply.h"

#include "engine/catalog.h"

#define ROW_VERSION_USER_TYPE 80

struct buffer *reply_token(struct session *session, enum tds_token token)
{
    struct reply *reply = &session->reply;

    link_send(&session->link, PACKET_REPLY, &reply->out, false);
    buffer_append_byte(&reply->out, token);
    reply->ends_with_done = token >= TDS_DONE;
    return &reply->out;
}

void reply_done(struct session *session, enum tds_token token, unsigned status, enum done_command command,
                int64_t count)
{
    struct buffer *out = reply_token(session, token);

    put_integer(out, status | DONE_MORE, 2);
    put_integer(out, command, 2);
    put_integer(out, (uint64_t)count, 8);
}

void reply_message(struct session *session, int number, int severity, const char *text)
{
    struct buffer *out = reply_token(session, severity > SEVERITY_INFORMATION ? TDS_ERROR : TDS_INFO);
    size_t start = put_length_start(out, 2);

    put_integer(out, (uint64_t)number, 4);
    put_integer(out, 1, 1); /* state */
    put_integer(out, (uint64_t)severity, 1);
    put_counted_text(out, arena_printf(&session->arena, "%.*s", LONGEST_SHORT_VALUE, text), 2);
    put_counted_text(out, SERVER_NAME, 1);
    put_counted_text(out, "", 1); /* procedure */
    put_integer(out, (uint64_t)session->line, 4);
    put_length_end(out, start, 2);
}

void reply_text_change(struct session *session, enum environment_change change, const char *now,
                       const char *before)
{
    struct buffer *out = reply_token(session, TDS_CHANGE);
    size_t start = put_length_start(out, 2);

    buffer_append_byte(out, change);
    put_counted_text(out, now, 1);
    put_counted_text(out, before, 1);
    put_length_end(out, start, 2);
}

void reply_bytes_change(struct session *session, enum environment_change change, struct slice now,
                        struct slice before)
{
    struct buffer *out = reply_token(session, TDS_CHANGE);
    size_t start = put_length_start(out, 2);
    size_t count_size = change == CHANGE_ROUTING ? 2 : 1;

    buffer_append_byte(out, change);
    put_integer(out, now.size, count_size);
    buffer_append(out, now.data, now.size);
    put_integer(out, before.size, count_size);
    buffer_append(out, before.data, before.size);
    put_length_end(out, start, 2);
}

void reply_database(struct session *session)
{
    uint8_t collation[COLLATION_WIRE_SIZE];

    collation_to_wire(COLLATION_DEFAULT, collation);
    reply_text_change(session, CHANGE_DATABASE, DATABASE_NAME, "master");
    reply_message(session, MESSAGE_DATABASE_CHANGED, 0, "Changed database context to '" DATABASE_NAME "'.");
    reply_bytes_change(session, CHANGE_COLLATION, (struct slice){collation, sizeof collation},
                       (struct slice){0});
}

/* A client that has not asked for UTF-8 gets such text as UTF-16. */
static struct type type_for_client(const struct session *session, struct type type)
{
    if (session->knows_utf8 || !(type.collation & COLLATION_UTF8))
        return type;

    uint16_t collation = type.collation & ~COLLATION_UTF8;
    if (!type_is_wide(type))
        type = type_sized(TYPE_NVARCHAR, type.length * INT64_C(2));
    type.collation = collation;
    return type;
}

struct field_format *reply_columns(struct session *session, const struct table *result)
{
    struct field_format *formats = arena_zeroed(&session->arena, result->column_count, sizeof *formats);
    struct buffer *out = reply_token(session, TDS_COLUMNS);

    put_integer(out, result->column_count, 2);
    for (size_t i = 0; i < result->column_count; i++) {
        const struct column *column = &result->columns[i];
        bool is_row_version = column->type.id == TYPE_ROWVERSION;
        unsigned role = column->is_identity   ? FLAG_IDENTITY
                        : column->is_computed ? FLAG_COMPUTED
                        : is_row_version      ? 0
                                              : FLAG_WRITABLE;

        formats[i] = field_format_of(type_for_client(session, column->type), column->is_nullable);
        put_integer(out,
                    is_row_version                            ? ROW_VERSION_USER_TYPE
                    : column->user_type_id >= SYSNAME_TYPE_ID ? column->user_type_id
                                                              : 0,
                    4);
        put_integer(out, role | (column->is_nullable ? FLAG_NULLABLE : 0), 2);
        field_write_format(&formats[i], out);
        put_counted_text(out, column->name, 1);
    }
    return formats;
}

/* Like the real server, leaves NULLs out of a row when a bitmap of them is shorter. */
void reply_row(struct session *session, const struct field_format *formats, const struct value *values,
               size_t count)
{
    size_t bitmap_size = (count + 7) / 8;
    size_t saved = 0;

    for (size_t i = 0; i < count; i++)
        if (values[i].kind == VALUE_NULL)
            saved += formats[i].framing == FRAMING_BYTE ? 1 : 2;

    bool is_sparse = saved > bitmap_size;
    struct buffer *out = reply_token(session, is_sparse ? TDS_SPARSE_ROW : TDS_ROW);
    size_t bitmap = out->size;

    if (is_sparse) {
        memset(buffer_reserve(out, bitmap_size), 0, bitmap_size);
        out->size += bitmap_size;
    }
    for (size_t i = 0; i < count; i++)
        if (is_sparse && values[i].kind == VALUE_NULL)
            out->data[bitmap + i / 8] |= 1U << i % 8;
        else
            field_write(&formats[i], values[i], (size_t)session->options.text_size, out);
}

void reply_finish(struct session *session)
{
    struct reply *reply = &session->reply;

    if (!reply->ends_with_done)
        reply_done(session, TDS_DONE, 0, COMMAND_OTHER, 0);
    reply->out.data[reply->out.size - DONE_SIZE] &= ~DONE_MORE;
    reply->ends_with_done = false;
    link_send(&session->link, PACKET_REPLY, &reply->out, true);
}
