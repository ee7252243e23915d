#include "format/lob.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"

#define PART_SIZE (128 * KIB)
#define SHOWN_NAME_SIZE 200

struct lob {
    const char *folder;
    const struct converter *converter;
    struct decoder decoder;
    struct buffer name; /* of the open file, which the next value is likely to share */
    int descriptor;
    uint64_t file_size;

    uint64_t start; /* of the value in the file */
    uint64_t end;
    bool decoded;
    struct value_stream stream;
    struct buffer bytes;
    struct slice part; /* the last one read, as the stream takes it */
    bool is_one_part;
};

enum part_result {
    PART_READ,
    PART_UNREADABLE,
    PART_INVALID,
};

static bool is_national(const struct column *column)
{
    return column->type == SQL_NCHAR || column->type == SQL_NVARCHAR || column->type == SQL_NTEXT;
}

struct lob *lob_new(const struct settings *settings, const struct converter *converter)
{
    return lob_new_in(settings, &settings->encoding, converter);
}

struct lob *lob_new_in(const struct settings *settings, const struct encoding *encoding,
                       const struct converter *converter)
{
    struct lob *lob = memory_zeroed(1, sizeof *lob);
    bool own_encoding = settings->options->lob_encoding && is_national(converter->column);

    *lob = (struct lob){.folder = settings->options->lob_folder, .converter = converter, .descriptor = -1};
    decoder_open(&lob->decoder, own_encoding ? &settings->lob_encoding : encoding);
    return lob;
}

void lob_free(struct lob *lob)
{
    if (!lob)
        return;
    if (lob->descriptor >= 0)
        close(lob->descriptor);
    decoder_close(&lob->decoder);
    buffer_free(&lob->name);
    buffer_free(&lob->bytes);
    free(lob);
}

/* Goes down one name at a time, so that nothing can lead out of the folder. Sets errno to ELOOP if something
 * would. O_NONBLOCK keeps a named pipe from holding the load up. */
static int open_beneath(const char *folder, const char *path)
{
    int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    while (descriptor >= 0 && path) {
        size_t size = strcspn(path, "/");
        char *name = memory_printf("%.*s", (int)size, path);
        bool leaves = size == 0 || strcmp(name, "..") == 0;
        int next = leaves ? -1 : openat(descriptor, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
        int number = leaves ? ELOOP : errno;

        free(name);
        close(descriptor);
        errno = number;
        descriptor = next;
        path = path[size] ? path + size + 1 : NULL;
    }
    return descriptor;
}

/* Returns what is wrong, or NULL. */
static const char *open_file(struct lob *lob, struct buffer *name)
{
    struct stat status;

    if (lob->descriptor >= 0 && slice_equals(buffer_slice(name), buffer_slice(&lob->name)))
        return NULL;
    if (lob->descriptor >= 0)
        close(lob->descriptor);
    lob->name.size = 0;
    buffer_append(&lob->name, buffer_text(name), name->size);
    lob->descriptor = open_beneath(lob->folder, buffer_text(name));
    if (lob->descriptor < 0)
        return errno == ELOOP ? "it is a link or lies outside --lob-dir" : strerror(errno);
    if (fstat(lob->descriptor, &status) != 0 || !S_ISREG(status.st_mode)) {
        close(lob->descriptor);
        lob->descriptor = -1;
        return "it is not a regular file";
    }
    lob->file_size = (uint64_t)status.st_size;
    return NULL;
}

static enum part_result read_part(struct lob *lob, uint64_t *offset)
{
    size_t size = lob->end - *offset < PART_SIZE ? (size_t)(lob->end - *offset) : PART_SIZE;
    uint8_t *bytes = buffer_reserve(&lob->bytes, size);

    for (size_t done = 0; done < size;) {
        ssize_t count = pread(lob->descriptor, bytes + done, size - done, (off_t)(*offset + done));

        if (count == 0 || (count < 0 && errno != EINTR))
            return PART_UNREADABLE;
        done += count > 0 ? (size_t)count : 0;
    }
    lob->part = (struct slice){bytes, size};
    if (lob->decoded)
        size = decoder_convert_part(&lob->decoder, &lob->part, *offset == lob->start);
    *offset += size;
    return size > 0 ? PART_READ : PART_INVALID;
}

static const char *measure(struct lob *lob, enum value_status *status, struct buffer *reason)
{
    const struct column *column = lob->converter->column;

    value_stream_start(&lob->stream, lob->converter);
    lob->is_one_part = false;
    for (uint64_t offset = lob->start; offset < lob->end;) {
        bool first = offset == lob->start;
        enum part_result result = read_part(lob, &offset);

        if (result == PART_UNREADABLE) {
            buffer_append_text(reason, "it cannot be read");
            return "side file unreadable";
        }
        /* ASCII letters in UTF-16 would pass for valid text, with a NUL beside each. */
        if (result == PART_INVALID || (column_is_text(column) && lob->decoder.encoding->unit == 1 &&
                                       memchr(lob->part.data, '\0', lob->part.size))) {
            buffer_append_text(reason, "the value is not text in the expected encoding (see --encoding; "
                                       "a DBCLOB needs --lob-encoding utf-16)");
            return "invalid bytes";
        }
        lob->is_one_part = first && offset == lob->end;
        if (!value_stream_measure(&lob->stream, lob->part))
            break;
    }
    *status = value_stream_judge(&lob->stream);
    if (*status < VALUE_FIRST_FAULT)
        return NULL;
    buffer_append_text(reason, value_status_cause(*status));
    return value_status_cause(*status);
}

const char *lob_check(struct lob *lob, struct specifier *specifier, enum value_status *status,
                      struct buffer *reason)
{
    if (specifier->malformed) {
        buffer_append_text(reason, "the XML data specifier needs FIL, and numbers for OFF and LEN");
        return "malformed specifier";
    }
    buffer_append_text(reason, "side file ");
    text_append_printable(reason, buffer_slice(&specifier->name), SHOWN_NAME_SIZE);
    buffer_append_text(reason, ": ");

    lob->start = lob->end = 0;
    const char *problem = specifier->size == 0 ? NULL : open_file(lob, &specifier->name);
    if (problem) {
        buffer_append_text(reason, problem);
        return "side file unreadable";
    }
    if (specifier->size > 0) {
        lob->start = specifier->offset;
        lob->end = specifier->size == SPECIFIER_TO_END ? lob->file_size : lob->start + specifier->size;
    }
    if (lob->start > lob->end || lob->end > lob->file_size) {
        buffer_printf(reason, "it ends after %" PRIu64 " bytes, before the value does", lob->file_size);
        return "side file too short";
    }
    /* Db2 writes XML documents in UTF-8 whatever the code page. */
    lob->decoded = column_is_text(lob->converter->column) && !specifier->xml;
    return measure(lob, status, reason);
}

bool lob_send(struct lob *lob, struct row_sink *sink, struct error *error)
{
    bool same = true;

    value_stream_begin(&lob->stream, &sink->rows);
    if (lob->is_one_part)
        same = value_stream_write(&lob->stream, lob->part, &sink->rows);
    for (uint64_t offset = lob->start; same && !lob->is_one_part && offset < lob->end;) {
        if (sink->rows.size >= sink->flush_size && !sink->flush(sink, error))
            return false;
        same =
            read_part(lob, &offset) == PART_READ && value_stream_write(&lob->stream, lob->part, &sink->rows);
    }
    if (same && value_stream_end(&lob->stream, &sink->rows))
        return true;
    struct buffer name = {0};
    text_append_printable(&name, buffer_slice(&lob->name), SHOWN_NAME_SIZE);
    error_set(error, ERROR_FAILED, "the side file %s changed while it was being read", buffer_text(&name));
    buffer_free(&name);
    return false;
}
