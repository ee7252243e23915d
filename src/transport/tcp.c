#include "transport/tcp.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "base/memory.h"

/* As Microsoft advises for Azure SQL. */
#define KEEPALIVE_IDLE_SECONDS 30
#define KEEPALIVE_INTERVAL_SECONDS 1
#define KEEPALIVE_PROBES 10

#define SILENCE_LIMIT_MS ((KEEPALIVE_IDLE_SECONDS + KEEPALIVE_INTERVAL_SECONDS * KEEPALIVE_PROBES) * 1000)
#define UNANSWERED_TRIES 3
#define LONGEST_ROUND_TRIP_MS 3000
#define PEER_CHECK_SECONDS 2.0
#define HEAD_START_SECONDS 0.25 /* of one address over the next */
#define MOST_ADDRESSES 64

static bool fail_with_errno(struct error *error, const char *what)
{
    error_from_errno(error, "%s", what);
    error->kind = ERROR_CONNECTION;
    return false;
}

struct lookup {
    char *host;
    char service[12];
    int type;
    int status;
    struct addrinfo *found;
};

static void run_lookup(void *job)
{
    struct lookup *lookup = job;
    struct addrinfo hints = {.ai_socktype = lookup->type, .ai_flags = AI_NUMERICSERV};

    lookup->status = getaddrinfo(lookup->host, lookup->service, &hints, &lookup->found);
}

static void free_lookup(void *job)
{
    struct lookup *lookup = job;

    if (lookup->found)
        freeaddrinfo(lookup->found);
    free(lookup->host);
    free(lookup);
}

struct addrinfo *tcp_resolve(const char *host, unsigned port, int type, const struct patience *patience,
                             struct error *error)
{
    struct lookup *lookup = memory_zeroed(1, sizeof *lookup);

    lookup->host = memory_copy_text(host);
    lookup->type = type;
    snprintf(lookup->service, sizeof lookup->service, "%u", port);
    if (!patience_run(patience, run_lookup, free_lookup, lookup, error))
        return NULL;

    struct addrinfo *found = lookup->found;
    if (!found)
        error_set(error, ERROR_CONNECTION, "cannot look up %s: %s", host, gai_strerror(lookup->status));
    lookup->found = NULL;
    free_lookup(lookup);
    return found;
}

void tcp_tune(int descriptor)
{
    static const struct {
        int level;
        int name;
        int value;
    } settings[] = {
        {IPPROTO_TCP, TCP_NODELAY, 1},
        {IPPROTO_TCP, TCP_KEEPIDLE, KEEPALIVE_IDLE_SECONDS},
        {IPPROTO_TCP, TCP_KEEPINTVL, KEEPALIVE_INTERVAL_SECONDS},
        {IPPROTO_TCP, TCP_KEEPCNT, KEEPALIVE_PROBES},
        {SOL_SOCKET, SO_KEEPALIVE, 1},
    };

    for (size_t i = 0; i < COUNT_OF(settings); i++)
        setsockopt(descriptor, settings[i].level, settings[i].name, &settings[i].value, sizeof(int));
}

/* Attempts overlap, because a listener's standby addresses drop packets rather than refuse them. */
struct race {
    int events;
    int sockets[MOST_ADDRESSES];
    size_t started;
    size_t running;
    int last_errno;
};

static void start_attempt(struct race *race, const struct addrinfo *address)
{
    int descriptor = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    struct epoll_event event = {.events = EPOLLOUT | EPOLLONESHOT, .data.fd = descriptor};

    if (descriptor >= 0)
        race->sockets[race->started++] = descriptor;
    if (descriptor >= 0 &&
        (connect(descriptor, address->ai_addr, address->ai_addrlen) == 0 || errno == EINPROGRESS) &&
        epoll_ctl(race->events, EPOLL_CTL_ADD, descriptor, &event) == 0)
        race->running++;
    else if (race->last_errno == 0)
        race->last_errno = errno;
}

/* Returns the socket of an attempt that has just ended well, or -1. */
static int end_attempt(struct race *race)
{
    struct epoll_event event;
    socklen_t size = sizeof race->last_errno;

    if (epoll_wait(race->events, &event, 1, 0) != 1)
        return -1;
    race->running--;
    getsockopt(event.data.fd, SOL_SOCKET, SO_ERROR, &race->last_errno, &size);
    return race->last_errno == 0 ? event.data.fd : -1;
}

static int run_race(struct race *race, const struct addrinfo *next, const struct patience *patience,
                    struct error *error)
{
    int winner = -1;

    while (winner < 0 && (next || race->running > 0)) {
        bool ready = false;

        if (next) {
            start_attempt(race, next);
            next = race->started < MOST_ADDRESSES ? next->ai_next : NULL;
        }
        if (race->running > 0 &&
            !patience_wait(patience, race->events, POLLIN, HEAD_START_SECONDS, &ready, error))
            return -1;
        if (ready)
            winner = end_attempt(race);
    }
    if (winner < 0) {
        errno = race->last_errno;
        fail_with_errno(error, "the server cannot be reached");
    }
    return winner;
}

int tcp_connect(const struct addrinfo *addresses, const struct patience *patience, struct error *error)
{
    struct race race = {.events = epoll_create1(EPOLL_CLOEXEC)};

    if (race.events < 0) {
        error_from_errno(error, "cannot watch sockets");
        return -1;
    }
    int winner = run_race(&race, addresses, patience, error);
    close(race.events);
    for (size_t i = 0; i < race.started; i++)
        if (race.sockets[i] != winner)
            close(race.sockets[i]);
    if (winner >= 0)
        tcp_tune(winner);
    return winner;
}

/* TCP_USER_TIMEOUT cannot do this job: it also gives up on a live server whose window stays shut, which is
 * what log throttling or a lock looks like. Silence alone proves nothing either, since probes of a shut
 * window come up to two minutes apart. What counts is being asked repeatedly and not answering. */
bool tcp_peer_is_silent(const struct tcp_info *info)
{
    bool ignores_data = info->tcpi_retransmits >= UNANSWERED_TRIES &&
                        info->tcpi_last_data_sent > LONGEST_ROUND_TRIP_MS &&
                        info->tcpi_last_data_sent < info->tcpi_last_ack_recv;
    bool ignores_probes = info->tcpi_probes >= UNANSWERED_TRIES;

    return info->tcpi_last_ack_recv > SILENCE_LIMIT_MS && (ignores_data || ignores_probes);
}

bool tcp_check_peer(int descriptor, struct error *error)
{
    struct tcp_info info = {0};
    socklen_t size = sizeof info;

    getsockopt(descriptor, IPPROTO_TCP, TCP_INFO, &info, &size);
    return !tcp_peer_is_silent(&info) ||
           error_set(error, ERROR_CONNECTION, "the server's machine has not answered for %u s",
                     info.tcpi_last_ack_recv / 1000);
}

/* Decides, after a send or receive that failed, whether to try it again. */
static bool wait_to_retry(int descriptor, short events, const struct patience *patience, struct error *error)
{
    bool ready;

    if (errno != EAGAIN && errno != EINTR)
        return fail_with_errno(error, "the connection to the server broke");
    return patience_wait(patience, descriptor, events, PEER_CHECK_SECONDS, &ready, error) &&
           (ready || tcp_check_peer(descriptor, error));
}

bool tcp_send(int descriptor, struct slice bytes, const struct patience *patience, struct error *error)
{
    while (bytes.size > 0) {
        ssize_t sent = send(descriptor, bytes.data, bytes.size, MSG_NOSIGNAL);

        if (sent >= 0)
            bytes = slice_after(bytes, (size_t)sent);
        else if (!wait_to_retry(descriptor, POLLOUT, patience, error))
            return false;
    }
    return true;
}

size_t tcp_receive(int descriptor, uint8_t *to, size_t room, const struct patience *patience,
                   struct error *error)
{
    while (patience_check(patience, error)) {
        ssize_t received = recv(descriptor, to, room, 0);

        if (received == 0)
            error_set(error, ERROR_CONNECTION, "the server closed the connection");
        if (received >= 0)
            return (size_t)received;
        if (!wait_to_retry(descriptor, POLLIN, patience, error))
            break;
    }
    return 0;
}
