#include "base/small_file.h"

#include <stdio.h>

#include "base/units.h"

bool small_file_read(const char *path, size_t limit, struct buffer *out, struct error *error)
{
    FILE *file = fopen(path, "re");
    size_t start = out->size;

    if (!file)
        return error_from_errno(error, "cannot open");
    while (!feof(file) && !ferror(file) && out->size - start <= limit) {
        uint8_t *room = buffer_reserve(out, BUFSIZ);

        out->size += fread(room, 1, BUFSIZ, file);
    }

    bool read = !ferror(file) || error_from_errno(error, "cannot read");
    fclose(file);
    return read && (out->size - start <= limit ||
                    error_set(error, ERROR_FAILED, "larger than %s", spell_bytes(limit).text));
}
