/* LOGIN7 ([MS-TDS] 2.2.6.4): a fixed part that points at strings, then the strings, then features. */
#include "transport/direct/direct.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "base/text.h"

#define VERSION_7_4 0x74000004
#define VERSION_8 0x08000000
#define CLIENT_VERSION 0x06000000
#define LONGEST_NAME 128 /* in UTF-16 code units */
#define PASSWORD_MASK 0xA5
#define MESSAGE_ROOM (8 * KIB) /* enough that the password is never left behind by a reallocation */

/* Where the fixed part holds each field. A string's field is its offset and its length. */
enum place {
    AT_SIZE = 0,
    AT_VERSION = 4,
    AT_PACKET_SIZE = 8,
    AT_CLIENT_VERSION = 12,
    AT_PROCESS = 16,
    AT_FLAGS = 24,
    AT_CLIENT_HOST = 36,
    AT_USER = 40,
    AT_PASSWORD = 44,
    AT_APPLICATION = 48,
    AT_SERVER = 52,
    AT_EXTENSION = 56,
    AT_LIBRARY = 60,
    AT_LANGUAGE = 64,
    AT_DATABASE = 68,
    AT_INTEGRATED_SECURITY = 78,
    AT_ATTACHED_FILE = 82,
    AT_NEW_PASSWORD = 86,
    FIXED_SIZE = 94,
};

enum login_flag {
    FLAG_REPORT_DATABASE = 1 << 5,
    FLAG_DATABASE_MUST_OPEN = 1 << 6,
    FLAG_REPORT_LANGUAGE = 1 << 7,
    FLAG_LANGUAGE_MUST_EXIST = 1 << 8,
    FLAG_ANSI_DEFAULTS = 1 << 9,
    FLAG_READ_ONLY_INTENT = 1 << 21,
    FLAG_HAS_FEATURES = 1 << 28,
};

enum feature {
    FEATURE_TOKEN_LOGIN = 0x02,
    FEATURE_UTF8 = 0x0A,
    FEATURE_JSON = 0x0D,
};

#define JSON_VERSION 1
#define LIBRARY_SECURITY_TOKEN 1

struct login_string {
    enum place place;
    const char *text;
    const char *description;
};

static void point_at(struct buffer *message, enum place place, size_t offset, size_t length)
{
    bytes_store(bytes_store(message->data + place, offset, 2), length, 2);
}

static bool put_string(struct buffer *message, const struct login_string *string, struct error *error)
{
    struct slice text = slice_of(string->text ? string->text : "");
    size_t start = message->size;

    /* No code unit takes more than three bytes of UTF-8. */
    if (text.size > (size_t)3 * LONGEST_NAME || !text_append_utf16(message, text) ||
        message->size - start > (size_t)2 * LONGEST_NAME)
        return error_set(error, ERROR_USAGE, "the %s must be UTF-8 of at most %d characters",
                         string->description, LONGEST_NAME);
    point_at(message, string->place, start, (message->size - start) / 2);
    if (string->place == AT_PASSWORD)
        for (uint8_t *byte = message->data + start; byte < message->data + message->size; byte++)
            *byte = (uint8_t)(*byte << 4 | *byte >> 4) ^ PASSWORD_MASK;
    return true;
}

static bool put_strings(struct buffer *message, const struct connection_options *options,
                        const struct address *address, size_t *features_pointer, struct error *error)
{
    char client_host[HOST_NAME_MAX + 1] = "";
    char server[sizeof address->host + sizeof address->instance];
    const struct login_string strings[] = {
        {AT_CLIENT_HOST, client_host, "name of this machine"},
        {AT_USER, options->user, "user name"},
        {AT_PASSWORD, options->password, "password"},
        {AT_APPLICATION, TRANSPORT_APPLICATION, "application name"},
        {AT_SERVER, server, "server name"},
        {AT_LIBRARY, TRANSPORT_APPLICATION, "library name"},
        {AT_LANGUAGE, NULL, "language"},
        {AT_DATABASE, options->database, "database name"},
    };

    gethostname(client_host, sizeof client_host - 1);
    snprintf(server, sizeof server, "%s%s%s", address->host, address->instance[0] ? "\\" : "",
             address->instance);
    for (size_t i = 0; i < COUNT_OF(strings); i++) {
        if (!put_string(message, &strings[i], error))
            return false;
        if (strings[i].place == AT_SERVER) {
            *features_pointer = message->size;
            point_at(message, AT_EXTENSION, message->size, 4);
            fields_put_number(message, 0, 4);
        }
    }
    point_at(message, AT_INTEGRATED_SECURITY, message->size, 0);
    point_at(message, AT_ATTACHED_FILE, message->size, 0);
    point_at(message, AT_NEW_PASSWORD, message->size, 0);
    return true;
}

static void put_feature(struct buffer *message, enum feature feature, struct slice data)
{
    buffer_append_byte(message, (uint8_t)feature);
    fields_put_number(message, data.size, 4);
    buffer_append(message, data.data, data.size);
}

/* Written in place, so that no other buffer holds the token. */
static void put_token(struct buffer *message, const char *token, const struct token_terms *terms)
{
    size_t token_size = 2 * strlen(token);
    size_t nonce_size = terms->has_nonce ? NONCE_SIZE : 0;

    buffer_append_byte(message, FEATURE_TOKEN_LOGIN);
    fields_put_number(message, 1 + 4 + token_size + nonce_size, 4);
    buffer_append_byte(message, LIBRARY_SECURITY_TOKEN << 1 | terms->required);
    fields_put_number(message, token_size, 4);
    for (; *token; token++)
        fields_put_number(message, (uint8_t)*token, 2);
    buffer_append(message, terms->nonce, nonce_size);
}

static bool build_login(struct buffer *message, const struct direct *direct, const struct address *address,
                        struct error *error)
{
    const struct connection *connection = &direct->connection;
    const char *token = connection->token;
    size_t features_pointer = 0;

    memset(buffer_reserve(message, MESSAGE_ROOM + (token ? 2 * strlen(token) : 0)), 0, FIXED_SIZE);
    message->size = FIXED_SIZE;
    if (!put_strings(message, connection->options, address, &features_pointer, error))
        return false;

    bytes_store(message->data + features_pointer, message->size, 4);
    if (token)
        put_token(message, token, &direct->token_terms);
    put_feature(message, FEATURE_UTF8, (struct slice){0}); /* Azure refuses a data byte here. */
    put_feature(message, FEATURE_JSON, (struct slice){&(uint8_t){JSON_VERSION}, 1});
    buffer_append_byte(message, FEATURES_END);

    bytes_store(message->data + AT_SIZE, message->size, 4);
    bytes_store(message->data + AT_VERSION, connection->options->strict ? VERSION_8 : VERSION_7_4, 4);
    bytes_store(message->data + AT_PACKET_SIZE, connection->packet_size, 4);
    bytes_store(message->data + AT_CLIENT_VERSION, CLIENT_VERSION, 4);
    bytes_store(message->data + AT_PROCESS, (uint64_t)getpid(), 4);
    bytes_store(message->data + AT_FLAGS,
                FLAG_REPORT_DATABASE | FLAG_DATABASE_MUST_OPEN | FLAG_REPORT_LANGUAGE |
                    FLAG_LANGUAGE_MUST_EXIST | FLAG_ANSI_DEFAULTS | FLAG_HAS_FEATURES |
                    (connection->options->read_only ? FLAG_READ_ONLY_INTENT : 0),
                4);
    return true;
}

bool login_perform(struct direct *direct, const struct address *address, struct error *error)
{
    struct buffer message = {0};
    bool sent = build_login(&message, direct, address, error) &&
                packet_send_message(&direct->packets, PACKET_LOGIN, buffer_slice(&message), error);

    explicit_bzero(message.data, message.capacity);
    explicit_bzero(direct->packets.outgoing, PACKET_SIZE_AT_LOGIN);
    buffer_free(&message);
    if (!sent || !direct_read_reply(direct, &(struct reply){0}, error))
        return false;
    return direct->session.logged_in || direct->session.redirect.port ||
           error_set(error, ERROR_FAILED, "the server neither accepted nor refused the login");
}
