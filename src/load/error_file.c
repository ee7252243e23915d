#include "load/error_file.h"

#include <errno.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include "azure/url.h"
#include "base/memory.h"
#include "load/error_file_blob.h"
#include "load/error_file_claim.h"
#include "load/reject.h"

/* Larger files stay in the order in which their batches were committed, but for their end. */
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
    struct azure *azure; /* NULL unless the path is a URL */
    char *wanted_path;
    char *used_path;
    bool has_reasons;
    struct claimant claimant;
    const char *input_name;
    struct claim claim;
    size_t records_size;
    size_t reasons_size;
    struct part *parts;
    size_t part_count;
};

struct error_file *error_file_new(struct azure *azure, const char *path, const char *input_name,
                                  struct claimant claimant)
{
    struct error_file *file = memory_zeroed(1, sizeof *file);

    pthread_mutex_init(&file->lock, NULL);
    file->azure = url_is_web(path) ? azure : NULL;
    file->wanted_path = memory_copy_text(path);
    file->claimant = claimant;
    file->input_name = input_name;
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

bool error_file_has_reasons(const struct error_file *file)
{
    return file->has_reasons;
}

char *error_file_source_form(const char *path)
{
    char *reasons = memory_printf("%s" ERROR_FILE_REASONS_ENDING, path);
    struct stat status;
    json_t *first = stat(reasons, &status) == 0 && S_ISREG(status.st_mode)
                        ? json_load_file(reasons, JSON_DISABLE_EOF_CHECK, NULL)
                        : NULL;
    char *form = memory_copy_text(json_text_at(first, "form"));

    json_decref(first);
    free(reasons);
    return form;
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
    struct slice header = file->part_count > 0 ? (struct slice){0} : file->claimant.header;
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
    json_t *shared = json_pack("{s:o, s:s*, s:s}", "file", json_text(file->input_name), "form",
                               file->claimant.form, "load", file->claimant.owner.hex);
    struct buffer members = {0};

    /* What every line repeats is encoded once. */
    json_append_to(&members, shared, JSON_COMPACT | JSON_EMBED);
    for (size_t i = 0; i < json_array_size(rejects); i++) {
        const json_t *reject = json_array_get(rejects, i);
        struct slice record = {records.data, reject_size(reject)};

        buffer_append_text(out, i == 0 ? "{" : "\n{");
        buffer_append(out, members.data, members.size);
        buffer_append_byte(out, ',');
        json_append_to(out, reject, JSON_COMPACT | JSON_EMBED);
        buffer_printf(out, ",\"hash\":\"%s\"}", digest_of(record).hex);
        records = slice_after(records, record.size);
    }
    buffer_free(&members);
    json_decref(shared);
}

static void keep_parts(struct error_file *file, size_t count)
{
    struct part last = count > 0 ? file->parts[count - 1] : (struct part){0};

    file->part_count = count;
    file->records_size = last.records_at + last.records_size;
    file->reasons_size = last.reasons_at + last.reasons_size;
}

static bool open_if_needed(struct error_file *file, struct error *error)
{
    if (file->claim.path)
        return true;
    if (file->azure ? !error_file_blob_stage(&file->claim, file->wanted_path, error)
                    : !claim_take(&file->claim, file->wanted_path, &file->claimant, error))
        return false;
    free(file->used_path);
    file->used_path = memory_copy_text(file->claim.path);
    file->has_reasons = file->claim.reasons >= 0;
    keep_parts(file, 0);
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

/* The first part to write again, or part_count. Even in a large file the input's last reject must stand last,
 * since it may have no line end. */
static size_t first_to_sort(const struct error_file *file)
{
    bool in_order = true;
    size_t highest = 0;

    for (size_t i = 1; i < file->part_count; i++) {
        if (file->parts[i].input_offset > file->parts[highest].input_offset)
            highest = i;
        else
            in_order = false;
    }
    if (in_order)
        return file->part_count;
    return file->records_size + file->reasons_size > MOST_SORTED ? highest : 0;
}

static bool read_between(int descriptor, size_t start, size_t end, struct buffer *out)
{
    return pread(descriptor, buffer_reserve(out, end - start), end - start, (off_t)start) ==
           (ssize_t)(end - start);
}

static bool sort_parts(struct error_file *file, size_t first, struct error *error)
{
    struct buffer records = {0};
    struct buffer reasons = {0};
    size_t count = file->part_count - first;
    struct part *parts = memory_zeroed(count, sizeof *parts);

    memcpy(parts, &file->parts[first], count * sizeof *parts);
    struct part front = parts[0];
    bool sorted = read_between(file->claim.records, front.records_at, file->records_size, &records) &&
                  read_between(file->claim.reasons, front.reasons_at, file->reasons_size, &reasons);

    keep_parts(file, first);
    sorted = (sorted && claim_truncate(&file->claim, file->records_size, file->reasons_size)) ||
             error_from_errno(error, "cannot put the error file %s in order", file->claim.path);
    qsort(parts, count, sizeof *parts, compare_parts);
    for (const struct part *part = parts; sorted && part < parts + count; part++)
        sorted = write_part(
            file, part->input_offset,
            (struct slice){reasons.data + (part->reasons_at - front.reasons_at), part->reasons_size},
            (struct slice){records.data + (part->records_at - front.records_at), part->records_size}, error);
    free(parts);
    buffer_free(&records);
    buffer_free(&reasons);
    return sorted;
}

static bool seal(struct error_file *file, struct error *error)
{
    const struct claim *claim = &file->claim;
    size_t first = first_to_sort(file);

    if (first < file->part_count && !sort_parts(file, first, error))
        return false;
    return (fdatasync(claim->records) == 0 &&
            write_all(claim->reasons, slice_of(file->part_count > 0 ? "\n" : "")) &&
            fdatasync(claim->reasons) == 0) ||
           error_from_errno(error, "cannot write the error file %s", claim->path);
}

bool error_file_finish(struct error_file *file, bool whole, struct error *error)
{
    struct blob_claimant claimant = {file->azure, file->wanted_path, &file->claimant};

    if (file->claim.path) {
        bool sealed = file->claim.reasons < 0 || seal(file, error);

        if (file->azure) {
            free(file->used_path);
            file->used_path = sealed ? error_file_blob_store(&claimant, &file->claim, error) : NULL;
            sealed = file->used_path != NULL;
        }
        claim_close(&file->claim);
        return sealed;
    }
    if (whole) {
        if (file->azure)
            error_file_blob_remove_own(&claimant);
        else
            claim_remove_own(file->wanted_path, &file->claimant);
        free(file->used_path);
        file->used_path = NULL;
    }
    return true;
}
