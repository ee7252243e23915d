#include "source/file.h"

#include <errno.h>
#include <unistd.h>

bool file_read(int descriptor, uint64_t offset, struct room room, struct error *error)
{
    for (size_t done = 0; done < room.size;) {
        unsigned long long place = offset + done;
        ssize_t count = pread(descriptor, room.data + done, room.size - done, (off_t)place);

        if (count > 0)
            done += (size_t)count;
        else if (count == 0)
            return error_set(error, ERROR_FAILED, "the file ends at byte %llu, short of its size", place);
        else if (errno != EINTR)
            return error_from_errno(error, "cannot read at byte %llu", place);
    }
    return true;
}

bool file_read_more(int descriptor, uint64_t size, struct stretch *stretch, struct error *error)
{
    uint64_t left = size - stretch_end(stretch);
    struct room room = left <= CHUNK_CAPACITY ? stretch_room_for_last(stretch, left) : stretch_room(stretch);

    if (!file_read(descriptor, stretch_end(stretch), room, error))
        return false;
    stretch->bytes.size += room.size;
    stretch->at_end = room.size == left;
    return true;
}
