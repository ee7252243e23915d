#include "wire/recording.h"

#include <stdatomic.h>
#include <unistd.h>

#include "base/memory.h"

/* A recording with a gap would mislead. */
static _Noreturn void give_up(void)
{
    perror("tds-testserver: cannot record");
    _exit(EXIT_FAILURE);
}

FILE *recording_open(const char *folder)
{
    static atomic_uint count;
    char *path = memory_printf("%s/connection-%04u.tds", folder, ++count);
    FILE *recording = fopen(path, "w");

    if (!recording)
        give_up();
    free(path);
    return recording;
}

static void put_hex(FILE *recording, struct slice bytes)
{
    for (size_t i = 0; i < bytes.size; i++)
        fprintf(recording, "%02x", bytes.data[i]);
}

void recording_add(FILE *recording, enum sender sender, struct slice header, struct slice payload)
{
    if (!recording)
        return;
    fprintf(recording, "%c ", sender);
    put_hex(recording, header);
    put_hex(recording, payload);
    if (fputc('\n', recording) == EOF || fflush(recording) != 0)
        give_up();
}
