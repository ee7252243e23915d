#include "wire/login.h"

#include <endian.h>
#include <sys/param.h>

#include "base/memory.h"
#include "base/small_file.h"
#include "engine/store.h"

#define TDS_7_2 0x72090002
#define TDS_7_4 0x74000004
#define TDS_8 0x08000000
#define SMALLEST_PACKET 512
#define LARGEST_TLS_PACKET 16383
#define LIST_END 0xFF
#define OPTION_ENTRY_SIZE 5
#define PASSWORD_MASK 0xA5
#define HAS_FEATURES 0x10
#define INTEGRATED_SECURITY 0x80
#define LIBRARY_SECURITY_TOKEN 1
#define LONGEST_TOKEN (64 * KIB)
#define INTERFACE_TSQL 1

enum {
    OPTION_VERSION = 0,
    OPTION_ENCRYPTION = 1,
    OPTION_INSTANCE = 2,
    OPTION_MARS = 4,
    OPTION_TOKEN_LOGIN = 6,
};
enum {
    ENCRYPT_OFF,
    ENCRYPT_ON,
    ENCRYPT_UNSUPPORTED,
    ENCRYPT_REQUIRED,
};
enum {
    FEATURE_TOKEN_LOGIN = 0x02,
    FEATURE_UTF8 = 0x0A,
};

/* Offsets in LOGIN7. */
enum {
    AT_VERSION = 4,
    AT_PACKET_SIZE = 8,
    AT_FLAGS2 = 25,
    AT_FLAGS3 = 27,
    AT_HOST = 36,
    AT_USER = 40,
    AT_PASSWORD = 44,
    AT_PROGRAM = 48,
    AT_FEATURES = 56,
    AT_DATABASE = 68,
    LOGIN_FIXED_SIZE = 94,
};

static const uint8_t product_version[] = {16, 0, 0x03, 0xE8, 0, 0};

struct login {
    uint32_t version;
    size_t packet_size;
    const char *name;
    const char *password;
    const char *database;
    const char *token;
    bool was_offered_token_login;
};

static bool read_message(struct session *session, enum packet_type type, struct buffer *message)
{
    message->size = 0;
    return link_read_packet(&session->link, message) && session->link.type == type &&
           link_read_rest(&session->link, message);
}

/* The first byte of a PRELOGIN option, or -1. */
static int find_option(struct slice message, uint64_t wanted)
{
    struct cursor entries = {message, false};

    for (uint64_t id; (id = cursor_integer(&entries, 1)) != LIST_END && !entries.overran;) {
        size_t offset = be16toh(cursor_integer(&entries, 2));

        if (cursor_integer(&entries, 2) > 0 && id == wanted && offset < message.size)
            return message.data[offset];
    }
    return -1;
}

static void send_options(struct session *session, uint8_t encryption, bool offers_token_login)
{
    const struct {
        uint8_t id;
        struct slice data;
    } options[] = {
        {OPTION_VERSION, {product_version, sizeof product_version}},
        {OPTION_ENCRYPTION, {&encryption, 1}},
        {OPTION_INSTANCE, {(const uint8_t *)"", 1}},
        {OPTION_MARS, {(const uint8_t *)"", 1}},
        {OPTION_TOKEN_LOGIN, {(const uint8_t *)"\1", 1}},
    };
    struct buffer *out = &session->reply.out;
    size_t count = COUNT_OF(options) - !offers_token_login;
    size_t offset = count * OPTION_ENTRY_SIZE + 1;

    for (size_t i = 0; i < count; offset += options[i++].data.size) {
        buffer_append_byte(out, options[i].id);
        put_integer(out, htobe16(offset), 2);
        put_integer(out, htobe16(options[i].data.size), 2);
    }
    buffer_append_byte(out, LIST_END);
    for (size_t i = 0; i < count; i++)
        buffer_append(out, options[i].data.data, options[i].data.size);
    link_send(&session->link, PACKET_REPLY, out, true);
}

static bool start_strict_tls(struct session *session)
{
    const uint8_t *protocol;
    unsigned size = 0;

    if (link_start_tls(&session->link, session->server->tls, false))
        SSL_get0_alpn_selected(session->link.tls, &protocol, &size);
    return size > 0;
}

static bool negotiate(struct session *session, struct buffer *message, struct login *login)
{
    const struct settings *settings = &session->server->settings;

    if ((settings->encryption == ENCRYPTION_STRICT && !start_strict_tls(session)) ||
        !read_message(session, PACKET_PRELOGIN, message) || message->size == 0 ||
        message->data[0] != OPTION_VERSION)
        return false;

    int wish = find_option(buffer_slice(message), OPTION_ENCRYPTION);
    bool wants_token_login = (settings->access_token || settings->access_token_file) &&
                             find_option(buffer_slice(message), OPTION_TOKEN_LOGIN) > 0;
    login->was_offered_token_login = wants_token_login;
    if (settings->encryption != ENCRYPTION_REQUIRED) {
        send_options(session, ENCRYPT_UNSUPPORTED, wants_token_login);
        return true;
    }
    send_options(session, wish == ENCRYPT_ON || wish == ENCRYPT_REQUIRED ? ENCRYPT_ON : ENCRYPT_REQUIRED,
                 wants_token_login);
    return wish != ENCRYPT_UNSUPPORTED && link_start_tls(&session->link, session->server->tls, true);
}

static struct cursor cursor_at(struct slice message, uint64_t offset)
{
    struct cursor cursor = {message, false};

    cursor_take(&cursor, offset);
    return cursor;
}

static char *read_text(struct session *session, struct slice message, size_t entry)
{
    struct cursor cursor = cursor_at(message, bytes_load(message.data + entry, 2));
    struct slice bytes = cursor_take(&cursor, bytes_load(message.data + entry + 2, 2) * 2);
    uint8_t *copy = (uint8_t *)arena_copy(&session->arena, bytes);

    if (cursor.overran)
        session->link.violation = "A string lies outside the login message.";
    for (size_t i = 0; entry == AT_PASSWORD && i < bytes.size; i++)
        copy[i] = (uint8_t)((copy[i] ^ PASSWORD_MASK) << 4 | (copy[i] ^ PASSWORD_MASK) >> 4);
    return cursor_text(&(struct cursor){{copy, bytes.size}, false}, bytes.size / 2, &session->arena);
}

static void read_token(struct session *session, struct slice message, struct cursor data, struct login *login)
{
    uint64_t options = cursor_integer(&data, 1);
    uint64_t size = cursor_integer(&data, 4);

    login->token = cursor_text(&data, size / 2, &session->arena);
    if (options >> 1 != LIBRARY_SECURITY_TOKEN || size == 0 || size % 2 != 0 || data.overran ||
        data.rest.size > 0)
        session->link.violation = "The login's token is malformed.";
    else if ((options & 1) != login->was_offered_token_login)
        session->link.violation = "The login does not echo what PRELOGIN said of tokens.";
    else if (*login->name || *login->password || message.data[AT_FLAGS2] & INTEGRATED_SECURITY)
        session->link.violation = "A login with a token has other credentials too.";
}

static void read_features(struct session *session, struct slice message, struct login *login)
{
    struct cursor pointer = cursor_at(message, bytes_load(message.data + AT_FEATURES, 2));
    struct cursor features = cursor_at(message, cursor_integer(&pointer, 4));

    for (uint64_t id; (id = cursor_integer(&features, 1)) != LIST_END && !features.overran;) {
        struct cursor data = {cursor_take(&features, cursor_integer(&features, 4)), false};

        if (id == FEATURE_UTF8)
            session->knows_utf8 = !session->server->settings.lacks_utf8;
        if (id == FEATURE_TOKEN_LOGIN)
            read_token(session, message, data, login);
    }
    if (pointer.overran || features.overran)
        session->link.violation = "The login's features are malformed.";
}

static bool read_login(struct session *session, struct slice message, struct login *login)
{
    if (message.size < LOGIN_FIXED_SIZE || bytes_load(message.data, 4) != message.size)
        return false;

    size_t asked = bytes_load(message.data + AT_PACKET_SIZE, 4);
    login->version = (uint32_t)bytes_load(message.data + AT_VERSION, 4);
    login->packet_size =
        asked ? MAX(SMALLEST_PACKET, MIN(asked, session->link.tls ? LARGEST_TLS_PACKET : LARGEST_PACKET))
              : FIRST_PACKET_SIZE;
    login->name = read_text(session, message, AT_USER);
    login->password = read_text(session, message, AT_PASSWORD);
    login->database = read_text(session, message, AT_DATABASE);
    if (message.data[AT_FLAGS3] & HAS_FEATURES)
        read_features(session, message, login);

    pthread_mutex_lock(&session->server->mutex);
    session->login = memory_copy_text(login->token ? ADMINISTRATOR : login->name);
    session->host = memory_copy_text(read_text(session, message, AT_HOST));
    session->program = memory_copy_text(read_text(session, message, AT_PROGRAM));
    session->is_spared = strcmp(session->program, "pytds") == 0 ||
                         slice_starts_with(slice_of(session->program), slice_of("test"));
    pthread_mutex_unlock(&session->server->mutex);
    return !session->link.violation && (login->version >= TDS_7_2 || login->version == TDS_8);
}

static const char *current_token(struct session *session)
{
    const struct settings *settings = &session->server->settings;
    const char *token = settings->access_token;
    struct buffer content = {0};
    struct error ignored;

    if (settings->access_token_file &&
        small_file_read(settings->access_token_file, LONGEST_TOKEN, &content, &ignored))
        token = arena_printf(&session->arena, "%s", buffer_text(&content));
    buffer_free(&content);
    return token;
}

static void authenticate(struct session *session, const struct login *login)
{
    const char *token = login->was_offered_token_login ? current_token(session) : NULL;
    const char *user = store_text(session, "SELECT name FROM users WHERE login=%Q", session->login);

    if (login->token ? !token || strcmp(login->token, token) != 0
                     : !store_integer(session, "SELECT 1 FROM logins WHERE name=%Q AND password=%Q",
                                      login->name, login->password))
        session_fail(session, MESSAGE_LOGIN_FAILED, "Login failed for user '%s'.",
                     login->token ? "<token-identified principal>" : login->name);
    else if (!user || (*login->database && !collation_same_name(login->database, DATABASE_NAME)))
        session_fail(session, MESSAGE_CANNOT_OPEN_DATABASE,
                     "Cannot open database \"%s\" requested by the login. The login failed.",
                     login->database);
    else
        session->user = memory_copy_text(user);
}

static void send_refusal(struct session *session)
{
    const struct error *error = &session->error;

    reply_message(session, error->number, error->severity, error->message);
    if (error->number == MESSAGE_CANNOT_OPEN_DATABASE)
        reply_message(session, MESSAGE_LOGIN_FAILED, SEVERITY_LOGIN,
                      arena_printf(&session->arena, "Login failed for user '%s'.", session->login));
    reply_done(session, TDS_DONE, DONE_ERROR, COMMAND_OTHER, 0);
}

static void send_features(struct session *session, const struct login *login)
{
    struct buffer *out = reply_token(session, TDS_FEATURE_ACK);

    if (login->token)
        buffer_append(out, (uint8_t[]){FEATURE_TOKEN_LOGIN, 0, 0, 0, 0}, 5);
    if (session->knows_utf8)
        buffer_append(out, (uint8_t[]){FEATURE_UTF8, 1, 0, 0, 0, true}, 6);
    buffer_append_byte(out, LIST_END);
}

static void send_route(struct session *session)
{
    const struct settings *settings = &session->server->settings;
    struct buffer route = {0};

    buffer_append_byte(&route, 0); /* TCP */
    put_integer(&route, (uint64_t)settings->redirect_port, 2);
    put_counted_text(&route, settings->redirect_host, 2);
    reply_bytes_change(session, CHANGE_ROUTING, buffer_slice(&route), (struct slice){0});
    buffer_free(&route);
}

static void send_welcome(struct session *session, const struct login *login)
{
    reply_database(session);

    struct buffer *out = reply_token(session, TDS_LOGIN_ACK);
    size_t start = put_length_start(out, 2);
    buffer_append_byte(out, INTERFACE_TSQL);
    put_integer(out, htobe32(MIN(login->version, TDS_7_4)), 4);
    put_counted_text(out, "Microsoft SQL Server", 1);
    buffer_append(out, product_version, 4);
    put_length_end(out, start, 2);
    reply_text_change(session, CHANGE_PACKET_SIZE, arena_printf(&session->arena, "%zu", login->packet_size),
                      arena_printf(&session->arena, "%d", FIRST_PACKET_SIZE));
    if (login->token || session->knows_utf8)
        send_features(session, login);
}

bool login_accept(struct session *session, bool is_gateway)
{
    struct buffer message = {0};
    struct login login = {0};
    bool is_understood = negotiate(session, &message, &login) &&
                         read_message(session, PACKET_LOGIN, &message) &&
                         read_login(session, buffer_slice(&message), &login);

    buffer_free(&message);
    if (!is_understood)
        return false;
    session->line = 1;
    session->link.meter = fault_meter;
    session->link.meter_context = session;
    if ((is_gateway || fault_at_login(session)) && store_open(session))
        authenticate(session, &login);
    session_record(session, JOURNAL_LOGINS,
                   json_pack("[isssii]", session->id, session->login, session->program,
                             session->link.tls ? SSL_get_version(session->link.tls) : "none",
                             (int)login.packet_size, session_error_number(session)));
    if (!session_is_sound(session)) {
        send_refusal(session);
    } else {
        send_welcome(session, &login);
        if (is_gateway)
            send_route(session);
    }
    reply_finish(session);
    session->link.packet_size = login.packet_size;
    return session_is_sound(session) && !is_gateway;
}
