/* Logins to something that is not a working server. */
#include "fixture.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/socket.h>
#include <unistd.h>

#include "authority.h"

#define PRELOGIN_PACKET 0x12
#define REPLY_PACKET 0x04

static int listener;
static struct slice answer;
static atomic_bool heard_more; /* than a PRELOGIN on some connection */

/* Gives every connection `answer` to its first message. An empty answer is a hang-up. */
static void *serve(void *unused)
{
    for (int client; (client = accept(listener, NULL, NULL)) >= 0; close(client)) {
        uint8_t heard[4096];

        if (recv(client, heard, sizeof heard, 0) > 0 && heard[0] != PRELOGIN_PACKET)
            heard_more = true;
        if (answer.size > 0 && send(client, answer.data, answer.size, MSG_NOSIGNAL) > 0 &&
            shutdown(client, SHUT_WR) == 0 && recv(client, heard, sizeof heard, 0) > 0)
            heard_more = true;
    }
    return unused;
}

static void start_peer(enum transport_kind transport, void *(*behaviour)(void *))
{
    pthread_t thread;
    int port;

    listener = fixture_bind(SOCK_STREAM, &port);
    fixture_aim(transport, "127.0.0.1", port);
    cr_assert_eq(listen(listener, 8), 0);
    if (behaviour)
        cr_assert(pthread_create(&thread, NULL, behaviour, NULL) == 0 && pthread_detach(thread) == 0);
}

static void start_peer_without_encryption(enum transport_kind transport)
{
    static const uint8_t unsupported[] = {0x04, 0x01, 0, 15, 0, 0, 1, 0, 0x01, 0, 6, 0, 1, 0xFF, 0x02};

    answer = (struct slice){unsupported, sizeof unsupported};
    start_peer(transport, serve);
}

TEST_BOTH(peer, without_encryption_never_gets_the_login)
{
    start_peer_without_encryption(transport);
    fixture_expect_refusal(ERROR_FAILED, "does not offer encryption");
    fixture.options.trust_server_certificate = true;
    fixture_expect_refusal(ERROR_FAILED, "does not offer encryption");
    cr_assert_not(heard_more);
}

TEST_ONE(peer, environment_cannot_turn_encryption_off)
{
    setenv("TDSVER", "7.0", 1);
    start_peer_without_encryption(TRANSPORT_FREETDS);
    fixture_expect_refusal(ERROR_FAILED, "does not offer encryption");
    cr_assert_not(heard_more);
}

static SSL_CTX *tls_server;

static void send_packet(int client, uint8_t type, const void *payload, size_t size)
{
    uint8_t header[8] = {type, 1, (uint8_t)((size + 8) >> 8), (uint8_t)(size + 8)};

    send(client, header, sizeof header, MSG_NOSIGNAL | MSG_MORE);
    send(client, payload, size, MSG_NOSIGNAL);
}

static void shake_hands_in_packets(int client)
{
    SSL *ssl = SSL_new(tls_server);
    uint8_t bytes[4096];

    SSL_set_max_proto_version(ssl, TLS1_2_VERSION);
    SSL_set_bio(ssl, BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
    for (ssize_t size; !SSL_is_init_finished(ssl) && (size = recv(client, bytes, sizeof bytes, 0)) > 8;) {
        BIO_write(SSL_get_rbio(ssl), bytes + 8, (int)size - 8);
        SSL_accept(ssl);
        size = BIO_read(SSL_get_wbio(ssl), bytes, sizeof bytes);
        if (size > 0)
            send_packet(client, PRELOGIN_PACKET, bytes, (size_t)size);
    }
    SSL_free(ssl);
}

/* Asks for encryption of the login alone, and then says yes to everything in plain text. */
static void *serve_in_plain_text(void *unused)
{
    static const uint8_t encryption_off[] = {0x01, 0, 6, 0, 1, 0xFF, 0x00};
    static const uint8_t accepted[26] = {0xAD, 10, 0, 1, 0x74, 0, 0, 4, 0, 16, 0, 0, 0, 0xFD};
    int client = accept(listener, NULL, NULL);
    uint8_t heard[4096];

    recv(client, heard, sizeof heard, 0);
    send_packet(client, REPLY_PACKET, encryption_off, sizeof encryption_off);
    shake_hands_in_packets(client);
    for (size_t skipped = 0; recv(client, heard, sizeof heard, 0) > 0; skipped = 13)
        send_packet(client, REPLY_PACKET, accepted + skipped, sizeof accepted - skipped);
    return unused;
}

TEST_BOTH(peer, that_encrypts_only_the_login_is_refused)
{
    tls_server = authority_make_server(DAY);
    start_peer(transport, serve_in_plain_text);
    fixture.options.trust_server_certificate = true;
    fixture_expect_refusal(ERROR_FAILED, "does not offer encryption");
}

TEST_BOTH(peer, that_speaks_another_protocol_is_a_permanent_failure)
{
    answer = slice_of("HTTP/1.1 400 Bad Request\r\n\r\n");
    start_peer(transport, serve);
    fixture_expect_refusal(ERROR_FAILED, "not TDS");
}

TEST_BOTH(peer, that_hangs_up_may_be_tried_again)
{
    start_peer(transport, serve);
    fixture_expect_refusal(ERROR_CONNECTION, "closed the connection");
}

TEST_BOTH(peer, that_does_not_listen_may_be_tried_again)
{
    int port;

    fixture_bind(SOCK_STREAM, &port);
    fixture_aim(transport, "127.0.0.1", port);
    fixture_expect_refusal(ERROR_CONNECTION, "Connection refused");
    cr_assert(strstr(fixture.error.message, fixture.address));
}

TEST_BOTH(peer, that_stays_silent_meets_the_login_timeout)
{
    start_peer(transport, NULL);
    fixture.options.login_seconds = 1;
    fixture_expect_refusal(ERROR_CONNECTION, "no answer within 1 s");
}

static void *cancel_on_connection(void *unused)
{
    accept(listener, NULL, NULL);
    cancel_request(&fixture.cancel);
    return unused;
}

TEST_BOTH(peer, login_without_a_limit_can_be_cancelled)
{
    start_peer(transport, cancel_on_connection);
    fixture.options.login_seconds = 0;
    fixture_expect_refusal(ERROR_CANCELLED, "");
}
