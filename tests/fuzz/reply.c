/* Any bytes as the server's reply. The first byte chooses how they are cut into packets. */
#include "transport/direct/reply.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool keep_packet(void *context, struct slice packet, bool more, struct error *error)
{
    (void)more, (void)error;
    buffer_append(context, packet.data, packet.size);
    return true;
}

static size_t give_bytes(void *context, uint8_t *to, size_t room, struct error *error)
{
    struct slice *rest = context;
    size_t count = rest->size < room ? rest->size : room;

    if (count == 0)
        return error_set(error, ERROR_CONNECTION, "cut");
    memcpy(to, rest->data, count);
    *rest = slice_after(*rest, count);
    return count;
}

/* Touches every byte, and holds the parser to the sizes that it promises its readers. */
static bool check_row(void *context, const struct columns *columns, const struct cell *cells,
                      struct error *error)
{
    struct buffer *copy = context;

    (void)error;
    for (size_t i = 0; i < columns->count; i++) {
        unsigned size = wire_layout_of(&columns->items[i]).size;

        if (size > 0 && !cells[i].null && cells[i].bytes.size != size)
            abort();
        copy->size = 0;
        buffer_append_text(copy, columns->items[i].name);
        buffer_append(copy, cells[i].bytes.data, cells[i].bytes.size);
    }
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct packets packets;
    struct buffer sent = {0};
    struct buffer copy = {0};
    struct error error = {0};

    if (size == 0)
        return 0;
    packets.stream = (struct stream){.send = keep_packet, .context = &sent};
    packets.size = PACKET_HEADER_SIZE + data[0];
    if (data[0] == 0)
        buffer_append(&sent, data + 1, size - 1); /* with the input's own packet headers */
    else
        packet_send_message(&packets, PACKET_REPLY, (struct slice){data + 1, size - 1}, &error);

    struct slice rest = buffer_slice(&sent);
    struct reply reply = {.session = &(struct session){0}, .read_row = check_row, .context = &copy};

    packets.stream = (struct stream){.receive = give_bytes, .context = &rest};
    if (!reply_read(&packets, &reply, &error) && error.kind == ERROR_NONE)
        abort();
    buffer_free(&sent);
    buffer_free(&copy);
    return 0;
}
