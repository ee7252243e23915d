/* PRELOGIN and the start of encryption ([MS-TDS] 2.2.6.5). In TDS 7 the TLS handshake follows PRELOGIN,
 * inside packets. In TDS 8 it comes first. */
#include "transport/direct/direct.h"

#include <endian.h>

#define OPTION_ENTRY_SIZE 5
#define LONGEST_ANSWER (64 * KIB)

enum option {
    OPTION_VERSION = 0,
    OPTION_ENCRYPTION = 1,
    OPTION_INSTANCE = 2,
    OPTION_THREAD = 3,
    OPTION_MARS = 4,
    OPTION_TOKEN_LOGIN = 6,
    OPTION_NONCE = 7,
    OPTIONS_END = 0xFF,
};

enum encryption {
    ENCRYPTION_ON = 1,
    ENCRYPTION_UNSUPPORTED = 2,
    ENCRYPTION_REQUIRED = 3,
};

static bool send_prelogin(struct packets *packets, enum encryption encryption, bool has_token,
                          struct error *error)
{
    const struct {
        enum option option;
        uint16_t size;
        uint64_t value;
    } options[] = {
        {OPTION_VERSION, 6, 1},  {OPTION_ENCRYPTION, 1, encryption},
        {OPTION_INSTANCE, 1, 0}, {OPTION_THREAD, 4, 0},
        {OPTION_MARS, 1, 0},     {OPTION_TOKEN_LOGIN, 1, true},
    };
    size_t count = COUNT_OF(options) - !has_token;
    struct buffer message = {0};
    uint16_t offset = (uint16_t)(count * OPTION_ENTRY_SIZE + 1);

    for (size_t i = 0; i < count; i++) {
        fields_put_number(&message, options[i].option, 1);
        fields_put_number(&message, htobe16(offset), 2);
        fields_put_number(&message, htobe16(options[i].size), 2);
        offset += options[i].size;
    }
    buffer_append_byte(&message, OPTIONS_END);
    for (size_t i = 0; i < count; i++)
        fields_put_number(&message, options[i].value, options[i].size);

    bool sent = packet_send_message(packets, PACKET_PRELOGIN, buffer_slice(&message), error);
    buffer_free(&message);
    return sent;
}

/* Empty if the answer does not have it. */
static struct slice find_option(struct slice answer, enum option wanted)
{
    struct fields entries = {.rest = answer};

    for (;;) {
        uint64_t option = fields_take_number(&entries, 1);
        size_t offset = be16toh((uint16_t)fields_take_number(&entries, 2));
        size_t size = be16toh((uint16_t)fields_take_number(&entries, 2));

        if (option == OPTIONS_END || entries.ran_out)
            return (struct slice){0};
        if (option == wanted && answer.data && offset + size <= answer.size)
            return (struct slice){answer.data + offset, size};
    }
}

static bool offers_encryption(struct slice answer)
{
    struct slice offer = find_option(answer, OPTION_ENCRYPTION);

    return offer.size > 0 && (offer.data[0] == ENCRYPTION_ON || offer.data[0] == ENCRYPTION_REQUIRED);
}

static struct token_terms read_token_terms(struct slice answer)
{
    struct slice required = find_option(answer, OPTION_TOKEN_LOGIN);
    struct slice nonce = find_option(answer, OPTION_NONCE);
    struct token_terms terms = {.required = required.size > 0 && required.data[0],
                                .has_nonce = nonce.size == NONCE_SIZE};

    if (terms.has_nonce)
        memcpy(terms.nonce, nonce.data, NONCE_SIZE);
    return terms;
}

static bool exchange_prelogin(struct direct *direct, bool encrypted, struct error *error)
{
    struct packets *packets = &direct->packets;
    struct buffer answer = {0};
    bool last = false;
    bool agreed = send_prelogin(packets, encrypted ? ENCRYPTION_UNSUPPORTED : ENCRYPTION_ON,
                                direct->connection.token != NULL, error);

    while (agreed && !last)
        agreed = answer.size < LONGEST_ANSWER ? packet_receive(packets, &answer, &last, error)
                                              : error_set(error, ERROR_FAILED, "the first answer never ends");
    if (agreed && !encrypted && !offers_encryption(buffer_slice(&answer)))
        agreed = error_set(error, ERROR_FAILED,
                           "the server does not offer encryption, and parbcp never logs in without it: "
                           "give the server a certificate");
    direct->token_terms = read_token_terms(buffer_slice(&answer));
    buffer_free(&answer);
    return agreed;
}

/* A stream whose bytes ride in PRELOGIN packets. */
struct tunnel {
    struct packets *packets;
    struct buffer received;
    size_t taken;
};

static bool send_in_tunnel(void *context, struct slice bytes, bool more, struct error *error)
{
    struct tunnel *tunnel = context;

    (void)more;
    return packet_send_message(tunnel->packets, PACKET_PRELOGIN, bytes, error);
}

static size_t receive_in_tunnel(void *context, uint8_t *to, size_t room, struct error *error)
{
    struct tunnel *tunnel = context;
    bool last;

    while (tunnel->taken == tunnel->received.size) {
        tunnel->taken = tunnel->received.size = 0;
        if (!packet_receive(tunnel->packets, &tunnel->received, &last, error))
            return 0;
    }
    size_t left = tunnel->received.size - tunnel->taken;
    size_t count = left < room ? left : room;

    memcpy(to, tunnel->received.data + tunnel->taken, count);
    tunnel->taken += count;
    return count;
}

static bool shake_hands_in_packets(struct direct *direct, struct error *error)
{
    struct tunnel tunnel = {.packets = &direct->packets};
    bool agreed =
        tls_shake_hands(direct->tls, (struct stream){send_in_tunnel, receive_in_tunnel, &tunnel}, error);

    buffer_free(&tunnel.received);
    return agreed;
}

bool prelogin_negotiate(struct direct *direct, struct stream socket, struct error *error)
{
    struct packets *packets = &direct->packets;
    bool strict = direct->connection.options->strict;

    packets->size = PACKET_SIZE_AT_LOGIN;
    packets->stream = socket;
    if (!strict && !(exchange_prelogin(direct, false, error) && shake_hands_in_packets(direct, error)))
        return false;
    if (strict && !tls_shake_hands(direct->tls, socket, error))
        return error->kind == ERROR_CONNECTION &&
               error_append(error, " (strict encryption needs SQL Server 2022 or Azure SQL)");
    packets->stream = tls_stream(direct->tls, socket);
    return !strict || exchange_prelogin(direct, true, error);
}
