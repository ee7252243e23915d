/* Names that no resolver knows are checked over a socket pair. */
#include "fixture.h"

#include <pthread.h>
#include <unistd.h>

#include "authority.h"
#include "transport/direct/tls.h"
#include "transport/tcp.h"

static SSL_CTX *server_context;
static int pair[2];
static char server_name[256];
static const char *cipher;

static void *serve(void *unused)
{
    SSL *ssl = SSL_new(server_context);

    SSL_set_fd(ssl, pair[1]);
    SSL_accept(ssl);
    const char *name = SSL_get_servername(ssl, TLSEXT_NAMETYPE_host_name);
    snprintf(server_name, sizeof server_name, "%s", name ? name : "");
    cipher = SSL_get_cipher_name(ssl);
    SSL_free(ssl);
    return unused;
}

static bool send_to_server(void *patience, struct slice bytes, bool more, struct error *error)
{
    (void)more;
    return tcp_send(pair[0], bytes, patience, error);
}

static size_t receive_from_server(void *patience, uint8_t *to, size_t room, struct error *error)
{
    return tcp_receive(pair[0], to, room, patience, error);
}

static bool shake_hands(const char *host)
{
    struct patience patience = patience_of(NULL, 0);
    struct tls *tls = tls_create(&fixture.options, host, &fixture.error);
    pthread_t thread;

    if (!tls)
        return false;
    cr_assert_eq(socketpair(AF_UNIX, SOCK_STREAM, 0, pair), 0);
    cr_assert_eq(pthread_create(&thread, NULL, serve, NULL), 0);
    bool agreed =
        tls_shake_hands(tls, (struct stream){send_to_server, receive_from_server, &patience}, &fixture.error);
    shutdown(pair[0], SHUT_WR);
    pthread_join(thread, NULL);
    close(pair[0]);
    close(pair[1]);
    tls_free(tls);
    return agreed;
}

Test(certificate, names_that_it_holds_are_accepted)
{
    static const char *const cases[][2] = {{"mi.zone.example", "mi.zone.example"},
                                           {"PLAIN.example.", "PLAIN.example"},
                                           {"192.0.2.7", ""},
                                           {"2001:db8:0::7", ""}};

    server_context = authority_make_server(DAY);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cr_assert(shake_hands(cases[i][0]), "%s: %s", cases[i][0], fixture.error.message);
        cr_assert_str_eq(server_name, cases[i][1]);
        cr_assert_str_eq(cipher, "ECDHE-ECDSA-AES128-GCM-SHA256");
    }
}

Test(certificate, other_names_are_refused)
{
    static const char *const cases[] = {"zone.example",   "a.b.zone.example", "db1.part.example",
                                        "common.example", "192.0.2.8",        "2001:db8::8"};

    server_context = authority_make_server(DAY);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        fixture_expect_error(shake_hands(cases[i]), ERROR_FAILED, "mismatch");
}

Test(certificate, another_name_can_be_expected_but_not_none)
{
    server_context = authority_make_server(DAY);
    fixture.options.certificate_name = "plain.example";
    cr_assert(shake_hands("alias.example"), "%s", fixture.error.message);
    cr_assert_str_eq(server_name, "alias.example");
    fixture.options.certificate_name = "";
    fixture_expect_error(shake_hands("alias.example"), ERROR_USAGE, "not a host name");
    fixture.options.certificate_name = ".example";
    fixture_expect_error(shake_hands("alias.example"), ERROR_USAGE, "not a host name");
}

Test(certificate, expired_one_is_refused)
{
    server_context = authority_make_server(-DAY);
    fixture_expect_error(shake_hands("plain.example"), ERROR_FAILED, "expired");
}

Test(certificate, authorities_are_read_once)
{
    server_context = authority_make_server(DAY);
    cr_assert(shake_hands("plain.example"));
    cr_assert_eq(unlink(fixture.options.ca_file), 0);
    cr_assert(shake_hands("plain.example"), "%s", fixture.error.message);
}
