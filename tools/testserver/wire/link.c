#include "wire/link.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/memory.h"

#define LARGEST_MESSAGE (256 * MIB)
#define READ_AHEAD_SIZE (128 * KIB)

static bool break_link(struct link *link)
{
    link->is_broken = true;
    link_shut(link);
    return false;
}

static size_t allowance(const struct link *link, bool is_sending, size_t size)
{
    return link->meter ? link->meter(link->meter_context, is_sending, size) : size;
}

static bool receive(struct link *link, uint8_t *to, size_t size)
{
    while (size > 0 && !link->is_broken) {
        ssize_t count = link->tls ? SSL_read(link->tls, to, (int)size) : recv(link->socket, to, size, 0);

        if (count <= 0)
            return break_link(link);
        to += count;
        size -= (size_t)count;
    }
    return !link->is_broken;
}

static void transmit(struct link *link, const uint8_t *from, size_t size)
{
    size_t allowed = link->is_broken ? 0 : allowance(link, true, size);
    ssize_t count = 0;

    if (allowed > 0)
        count = link->tls ? SSL_write(link->tls, from, (int)allowed) : send(link->socket, from, allowed, 0);
    if (count != (ssize_t)size)
        break_link(link);
}

static const char *violation_in(const struct link *link, const uint8_t *header, size_t size)
{
    if (size < PACKET_HEADER_SIZE || size > link->packet_size)
        return "A packet's length is beyond the negotiated packet size.";
    if (!(header[1] & STATUS_LAST) && size != link->packet_size)
        return "A packet that does not end its message is not full.";
    if (link->is_inside_message && header[0] != link->type)
        return "The packet type changed in the middle of a message.";
    return NULL;
}

bool link_read_packet(struct link *link, struct buffer *out)
{
    uint8_t header[PACKET_HEADER_SIZE];

    if (link->violation || !receive(link, header, sizeof header))
        return false;

    size_t size = (size_t)header[2] << 8 | header[3];
    if ((link->violation = violation_in(link, header, size)))
        return false;
    if (allowance(link, false, size) < size)
        return break_link(link);
    link->type = header[0];
    link->status = header[1];
    link->is_inside_message = !(link->status & STATUS_LAST);
    size -= PACKET_HEADER_SIZE;
    if (!receive(link, buffer_reserve(out, size), size))
        return false;
    recording_add(link->recording, SENDER_CLIENT, (struct slice){header, sizeof header},
                  (struct slice){out->data + out->size, size});
    out->size += size;
    return true;
}

bool link_read_rest(struct link *link, struct buffer *out)
{
    while (link->is_inside_message) {
        if (out->size > LARGEST_MESSAGE)
            link->violation = "The message is too long.";
        if (!link_read_packet(link, out))
            return false;
    }
    return true;
}

static void send_packet(struct link *link, enum packet_type type, struct slice payload, bool is_last)
{
    uint8_t packet[LARGEST_PACKET];
    size_t size = PACKET_HEADER_SIZE + payload.size;
    uint8_t header[PACKET_HEADER_SIZE] = {type,
                                          is_last ? STATUS_LAST : 0,
                                          size >> 8,
                                          size & UINT8_MAX,
                                          link->session_id >> 8,
                                          link->session_id & UINT8_MAX,
                                          ++link->packets_sent};

    memcpy(packet, header, sizeof header);
    memcpy(packet + sizeof header, payload.data, payload.size);
    recording_add(link->recording, SENDER_SERVER, (struct slice){header, sizeof header}, payload);
    transmit(link, packet, size);
    if (is_last)
        link->packets_sent = 0;
}

void link_send(struct link *link, enum packet_type type, struct buffer *message, bool is_last)
{
    size_t room = link->packet_size - PACKET_HEADER_SIZE;
    struct slice rest = buffer_slice(message);

    for (; rest.size > room; rest = slice_after(rest, room))
        send_packet(link, type, (struct slice){rest.data, room}, false);
    if (is_last)
        send_packet(link, type, rest, true);
    else if (rest.data != message->data)
        memmove(message->data, rest.data, rest.size);
    message->size = is_last ? 0 : rest.size;
}

static bool shake_hands_in_packets(struct link *link, SSL *tls)
{
    BIO *incoming = memory_check(BIO_new(BIO_s_mem()));
    BIO *outgoing = memory_check(BIO_new(BIO_s_mem()));
    struct buffer bytes = {0};
    int result;

    SSL_set_bio(tls, incoming, outgoing);
    for (;; bytes.size = 0) {
        result = SSL_get_error(tls, SSL_accept(tls));

        size_t pending = BIO_ctrl_pending(outgoing);
        if (BIO_read_ex(outgoing, buffer_reserve(&bytes, pending), pending, &bytes.size))
            link_send(link, PACKET_PRELOGIN, &bytes, true);
        if (result != SSL_ERROR_WANT_READ || !link_read_packet(link, &bytes) || link->type != PACKET_PRELOGIN)
            break;
        BIO_write(incoming, bytes.data, (int)bytes.size);
    }
    buffer_free(&bytes);
    return result == SSL_ERROR_NONE;
}

bool link_start_tls(struct link *link, SSL_CTX *context, bool is_wrapped)
{
    SSL *tls = memory_check(SSL_new(context));

    SSL_set_default_read_buffer_len(tls, READ_AHEAD_SIZE);
    SSL_set_read_ahead(tls, 1);

    bool is_secure = is_wrapped ? shake_hands_in_packets(link, tls) && SSL_set_fd(tls, link->socket)
                                : SSL_set_fd(tls, link->socket) && SSL_accept(tls) == 1;
    link->tls = tls;
    return is_secure || break_link(link);
}

enum link_state link_poll(struct link *link)
{
    struct pollfd watched = {.fd = link->socket, .events = POLLIN | POLLRDHUP};

    poll(&watched, 1, 0);
    if (link->is_broken || watched.revents & ~POLLIN)
        return LINK_CLOSED;
    return watched.revents || (link->tls && SSL_has_pending(link->tls)) ? LINK_HAS_INPUT : LINK_QUIET;
}

void link_shut(const struct link *link)
{
    shutdown(link->socket, SHUT_RDWR);
}

void link_close(struct link *link)
{
    SSL_free(link->tls);
    if (link->recording)
        fclose(link->recording);
    if (link->socket >= 0)
        close(link->socket);
}
