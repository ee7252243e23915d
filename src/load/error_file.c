#include "load/error_file.h"

#include <errno.h>
#include <pthread.h>
#include <unistd.h>

#include "base/memory.h"
#include "load/error_file_claim.h"
#include "load/reject.h"

/* Larger files stay in the order in which their batches were committed. */
#define MOST_SORTED (32 * MIB)

/* What one transaction added. */
struct part {
    uint64_t input_offset;
    size_t records_at;
    size_t records_size;
    size_t reasons_at;
    size_t reasons_size;
};

struct error_file {
    pthread_mutex_t lock;
    char *wanted_path;
    char *used_path;
    struct digest owner;
    const char *input_name;
    struct slice header;
    struct claim claim;
    size_t records_size;
    size_t reasons_size;
    struct part *parts;
    size_t part_count;
};

struct error_file *error_file_new(const char *path, struct digest owner, const char *input_name,
                                  struct slice header)
{
    struct error_file *file = memory_zeroed(1, sizeof *file);

    pthread_mutex_init(&file->lock, NULL);
    file->wanted_path = memory_copy_text(path);
    file->owner = owner;
    file->input_name = input_name;
    file->header = header;
    return file;
}

void error_file_free(struct error_file *file)
{
    if (!file)
        return;
    if (file->claim.path)
        claim_close(&file->claim);
    pthread_mutex_destroy(&file->lock);
    free(file->wanted_path);
    free(file->used_path);
    free(file->parts);
    free(file);
}

const char *error_file_path(const struct error_file *file)
{
    return file ? file->used_path : NULL;
}

static bool write_all(int descriptor, struct slice bytes)
{
    while (descriptor >= 0 && bytes.size > 0) {
        ssize_t written = write(descriptor, bytes.data, bytes.size);

        if (written < 0 && errno != EINTR)
            return false;
        bytes = slice_after(bytes, written < 0 ? 0 : (size_t)written);
    }
    return true;
}

static bool write_part(struct error_file *file, uint64_t input_offset, struct slice reasons,
                       struct slice records, struct error *error)
{
    struct slice separator = slice_of(file->part_count > 0 ? "\n" : "");
    struct slice header = {file->header.data, file->part_count > 0 ? 0 : file->header.size};
    const struct claim *claim = &file->claim;

    if (!write_all(claim->reasons, separator) || !write_all(claim->reasons, reasons) ||
        !write_all(claim->records, header) || !write_all(claim->records, records)) {
        error_from_errno(error, "cannot write the error file %s", claim->path);
        if (ftruncate(claim->records, (off_t)file->records_size) == 0 &&
            ftruncate(claim->reasons, (off_t)file->reasons_size) != 0)
            error_append(error, ", nor take back a part of its reasons");
        return false;
    }

    struct part part = {input_offset, file->records_size + header.size, records.size,
                        file->reasons_size + separator.size, reasons.size};
    file->parts = memory_room_for_next(file->parts, file->part_count, sizeof part);
    file->parts[file->part_count++] = part;
    file->records_size = part.records_at + part.records_size;
    file->reasons_size = part.reasons_at + part.reasons_size;
    return true;
}

static void describe(const struct error_file *file, const json_t *rejects, struct slice records,
                     struct buffer *out)
{
    for (size_t i = 0; i < json_array_size(rejects); i++) {
        json_t *reject = json_array_get(rejects, i);
        struct slice record = {records.data, reject_size(reject)};
        json_t *line = json_pack("{s:o}", "file", json_text(file->input_name));

        json_object_update(line, reject);
        json_object_set_new(line, "hash", json_string(digest_of(record).hex));
        json_object_set_new(line, "load", json_string(file->owner.hex));
        buffer_append_text(out, i == 0 ? "" : "\n");
        json_append_to(out, line, JSON_COMPACT);
        json_decref(line);
        records = slice_after(records, record.size);
    }
}

static void forget_parts(struct error_file *file)
{
    file->part_count = 0;
    file->records_size = 0;
    file->reasons_size = 0;
}

static bool open_if_needed(struct error_file *file, struct error *error)
{
    if (file->claim.path)
        return true;
    if (!claim_take(&file->claim, file->wanted_path, file->owner, file->header, error))
        return false;
    free(file->used_path);
    file->used_path = memory_copy_text(file->claim.path);
    forget_parts(file);
    return true;
}

bool error_file_add(struct error_file *file, const json_t *rejects, struct slice records, struct error *error)
{
    struct buffer reasons = {0};

    describe(file, rejects, records, &reasons);
    pthread_mutex_lock(&file->lock);
    bool added = open_if_needed(file, error) && write_part(file, reject_offset(json_array_get(rejects, 0)),
                                                           buffer_slice(&reasons), records, error);
    pthread_mutex_unlock(&file->lock);
    buffer_free(&reasons);
    return added;
}

static int compare_parts(const void *left, const void *right)
{
    return ((const struct part *)left)->input_offset < ((const struct part *)right)->input_offset ? -1 : 1;
}

static bool wants_sorting(const struct error_file *file)
{
    if (file->records_size + file->reasons_size > MOST_SORTED)
        return false;
    for (size_t i = 1; i < file->part_count; i++) {
        if (file->parts[i - 1].input_offset > file->parts[i].input_offset)
            return true;
    }
    return false;
}

static bool read_all(int descriptor, size_t size, struct buffer *out)
{
    return pread(descriptor, buffer_reserve(out, size), size, 0) == (ssize_t)size;
}

static bool sort_parts(struct error_file *file, struct error *error)
{
    struct buffer records = {0};
    struct buffer reasons = {0};
    struct part *parts = file->parts;
    size_t count = file->part_count;
    bool sorted =
        (read_all(file->claim.records, file->records_size, &records) &&
         read_all(file->claim.reasons, file->reasons_size, &reasons) && claim_empty(&file->claim)) ||
        error_from_errno(error, "cannot put the error file %s in order", file->claim.path);

    qsort(parts, count, sizeof *parts, compare_parts);
    file->parts = NULL;
    forget_parts(file);
    for (size_t i = 0; sorted && i < count; i++)
        sorted = write_part(file, parts[i].input_offset,
                            (struct slice){reasons.data + parts[i].reasons_at, parts[i].reasons_size},
                            (struct slice){records.data + parts[i].records_at, parts[i].records_size}, error);
    free(parts);
    buffer_free(&records);
    buffer_free(&reasons);
    return sorted;
}

static bool seal(struct error_file *file, struct error *error)
{
    const struct claim *claim = &file->claim;

    if (wants_sorting(file) && !sort_parts(file, error))
        return false;
    return (fdatasync(claim->records) == 0 &&
            write_all(claim->reasons, slice_of(file->part_count > 0 ? "\n" : "")) &&
            fdatasync(claim->reasons) == 0) ||
           error_from_errno(error, "cannot write the error file %s", claim->path);
}

bool error_file_finish(struct error_file *file, bool whole, struct error *error)
{
    if (file->claim.path) {
        bool sealed = file->claim.reasons < 0 || seal(file, error);

        claim_close(&file->claim);
        return sealed;
    }
    if (whole) {
        claim_remove_own(file->wanted_path, file->owner, file->header);
        free(file->used_path);
        file->used_path = NULL;
    }
    return true;
}
