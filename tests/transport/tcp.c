#include "fixture.h"

#include <netinet/in.h>
#include <unistd.h>

#include "transport/tcp.h"

static struct patience patience;

static struct addrinfo *address_of(int port)
{
    patience = patience_of(NULL, 30);
    return tcp_resolve("127.0.0.1", (unsigned)port, SOCK_STREAM, &patience, &fixture.error);
}

static int option_of(int descriptor, int level, int name)
{
    int value = 0;

    getsockopt(descriptor, level, name, &value, &(socklen_t){sizeof value});
    return value;
}

Test(tcp, address_that_refuses_or_drops_does_not_hide_a_later_one)
{
    int ports[3];
    int sockets[3];
    struct addrinfo *addresses[3];

    for (size_t i = 0; i < 3; i++) {
        sockets[i] = fixture_bind(SOCK_STREAM, &ports[i]);
        addresses[i] = address_of(ports[i]);
    }
    /* The first does not listen, and the second, its queue full, drops what comes. */
    listen(sockets[1], 0);
    listen(sockets[2], 1);
    cr_assert_geq(tcp_connect(addresses[1], &patience, &fixture.error), 0);
    addresses[0]->ai_next = addresses[1];
    addresses[1]->ai_next = addresses[2];

    struct sockaddr_in peer = {0};
    int connected = tcp_connect(addresses[0], &patience, &fixture.error);
    cr_assert_eq(getpeername(connected, (struct sockaddr *)&peer, &(socklen_t){sizeof peer}), 0);
    cr_assert_eq(ntohs(peer.sin_port), ports[2]);
    cr_assert(option_of(connected, SOL_SOCKET, SO_KEEPALIVE) &&
              option_of(connected, IPPROTO_TCP, TCP_NODELAY));
    cr_assert_eq(option_of(connected, IPPROTO_TCP, TCP_KEEPIDLE), 30);
    freeaddrinfo(addresses[0]);
}

Test(tcp, writing_to_a_closed_peer_is_an_error_and_no_signal)
{
    int pair[2];

    patience = patience_of(NULL, 30);
    cr_assert_eq(socketpair(AF_UNIX, SOCK_STREAM, 0, pair), 0);
    close(pair[1]);
    fixture_expect_error(tcp_send(pair[0], slice_of("x"), &patience, &fixture.error), ERROR_CONNECTION,
                         "broke");
}

Test(tcp, peer_that_ignores_repeated_tries_is_gone)
{
    cr_assert(tcp_peer_is_silent(&(struct tcp_info){
        .tcpi_retransmits = 7, .tcpi_last_data_sent = 15000, .tcpi_last_ack_recv = 41000}));
    cr_assert(tcp_peer_is_silent(&(struct tcp_info){.tcpi_probes = 3, .tcpi_last_ack_recv = 360000}));
}

Test(tcp, peer_that_answers_is_waited_for_however_slow)
{
    /* A shut window, probed two minutes apart; with a probe on its way; and a window that shrank. */
    cr_assert_not(
        tcp_peer_is_silent(&(struct tcp_info){.tcpi_last_data_sent = 3600000, .tcpi_last_ack_recv = 119000}));
    cr_assert_not(tcp_peer_is_silent(&(struct tcp_info){.tcpi_probes = 1, .tcpi_last_ack_recv = 120000}));
    cr_assert_not(tcp_peer_is_silent(&(struct tcp_info){
        .tcpi_retransmits = 9, .tcpi_last_data_sent = 100010, .tcpi_last_ack_recv = 100000}));

    /* A short outage. */
    cr_assert_not(tcp_peer_is_silent(
        &(struct tcp_info){.tcpi_retransmits = 5, .tcpi_last_data_sent = 4000, .tcpi_last_ack_recv = 10000}));
}
