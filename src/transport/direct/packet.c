#include "transport/direct/packet.h"

enum header_field {
    HEADER_TYPE = 0,
    HEADER_STATUS = 1,
    HEADER_SIZE_HIGH = 2,
    HEADER_SIZE_LOW = 3,
    HEADER_NUMBER = 6,
};

#define STATUS_LAST 0x01

void packet_begin(struct packets *packets, enum packet_type type)
{
    memset(packets->outgoing, 0, PACKET_HEADER_SIZE);
    packets->outgoing[HEADER_TYPE] = (uint8_t)type;
    packets->filled = PACKET_HEADER_SIZE;
}

static bool send_packet(struct packets *packets, bool last, struct error *error)
{
    struct slice packet = {packets->outgoing, packets->filled};

    packets->outgoing[HEADER_STATUS] = last ? STATUS_LAST : 0;
    packets->outgoing[HEADER_SIZE_HIGH] = (uint8_t)(packet.size >> 8);
    packets->outgoing[HEADER_SIZE_LOW] = (uint8_t)packet.size;
    packets->outgoing[HEADER_NUMBER]++;
    packets->filled = PACKET_HEADER_SIZE;
    return packets->stream.send(packets->stream.context, packet, !last, error);
}

bool packet_write(struct packets *packets, struct slice bytes, struct error *error)
{
    while (bytes.size > 0) {
        /* A full packet waits for the next byte, since it may turn out to be the last. */
        if (packets->filled == packets->size && !send_packet(packets, false, error))
            return false;

        size_t room = packets->size - packets->filled;
        size_t count = bytes.size < room ? bytes.size : room;

        memcpy(packets->outgoing + packets->filled, bytes.data, count);
        packets->filled += count;
        bytes = slice_after(bytes, count);
    }
    return true;
}

bool packet_end(struct packets *packets, struct error *error)
{
    return send_packet(packets, true, error);
}

bool packet_send_message(struct packets *packets, enum packet_type type, struct slice message,
                         struct error *error)
{
    packet_begin(packets, type);
    return packet_write(packets, message, error) && packet_end(packets, error);
}

bool packet_keep_together(struct packets *packets, size_t count, struct error *error)
{
    return packets->size - packets->filled >= count || send_packet(packets, false, error);
}

static bool receive_exactly(const struct stream *stream, uint8_t *to, size_t size, struct error *error)
{
    while (size > 0) {
        size_t received = stream->receive(stream->context, to, size, error);

        if (received == 0)
            return false;
        to += received;
        size -= received;
    }
    return true;
}

bool packet_receive(struct packets *packets, struct buffer *message, bool *last, struct error *error)
{
    uint8_t header[PACKET_HEADER_SIZE];

    if (!receive_exactly(&packets->stream, header, sizeof header, error))
        return false;

    size_t size = (size_t)header[HEADER_SIZE_HIGH] << 8 | header[HEADER_SIZE_LOW];
    if ((header[HEADER_TYPE] != PACKET_REPLY && header[HEADER_TYPE] != PACKET_PRELOGIN) ||
        size < PACKET_HEADER_SIZE)
        return error_set(error, ERROR_FAILED, "the answer is not TDS: check the server's name and port");
    size -= PACKET_HEADER_SIZE;
    if (!receive_exactly(&packets->stream, buffer_reserve(message, size), size, error))
        return false;
    message->size += size;
    *last = header[HEADER_STATUS] & STATUS_LAST;
    return true;
}
