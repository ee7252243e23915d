#include "load/expect.h"

#include <errno.h>
#include <inttypes.h>

#include "azure/blob.h"
#include "azure/url.h"
#include "base/units.h"
#include "load/walk.h"
#include "source/messages.h"

static bool read_blob(struct azure *azure, const char *text, struct messages *messages, struct error *error)
{
    struct blob_version version;
    struct buffer content = {0};
    struct blob_url url;
    bool read = blob_url_parse(text, &url, error) && blob_get(azure, &url, 0, &content, &version, error);

    if (read) {
        buffer_append_byte(&content, '\n');
        errno = ENOENT;
        read = messages_read_stream(*version.text ? fmemopen(content.data, content.size, "r") : NULL, text,
                                    messages, error);
    }
    buffer_free(&content);
    blob_url_free(&url);
    return read;
}

static bool add_messages(struct azure *azure, const char *path, uint64_t *sum, struct error *error)
{
    struct messages messages;
    bool sound = true;

    if (url_is_web(path) ? !read_blob(azure, path, &messages, error) : !messages_read(path, &messages, error))
        return false;
    if (!messages.finished)
        sound =
            error_set(error, ERROR_FAILED, "%s: the export did not finish (%s), so its file is incomplete",
                      path, messages.failure ? messages.failure : "there is no SQL3105N");
    else if (messages.truncation_count > 0)
        sound =
            error_set(error, ERROR_FAILED,
                      "%s: Db2 may have cut values short: %s Export again with LOBSINFILE; or, if no value "
                      "is that long, give --expect-rows %" PRIu64 " in place of --messages",
                      path, messages.truncations[0], messages.row_count);
    *sum += messages.row_count;
    messages_free(&messages);
    return sound;
}

bool expect_read(const struct task *task, uint64_t *expected, struct error *error)
{
    const struct settings *settings = task->settings;
    uint64_t sum = 0;

    *expected = settings->expected_rows;
    if (settings->message_files.count == 0)
        return true;
    for (size_t i = 0; i < settings->message_files.count; i++) {
        if (!add_messages(task->azure, settings->message_files.items[i], &sum, error))
            return false;
    }
    if (*expected != SETTINGS_UNSET && *expected != sum)
        return error_set(error, ERROR_USAGE, "--expect-rows says %" PRIu64 " and --messages says %" PRIu64,
                         *expected, sum);
    *expected = sum;
    return true;
}

static bool refuse_count(const struct load *load, uint64_t found, uint64_t expected, struct error *error)
{
    bool one = load->input_list.count == 1;

    return error_set(error, ERROR_FAILED, "%s %s %s, but %s expects %" PRIu64 ": %s",
                     one ? load->input_list.items[0].name : "the inputs", one ? "has" : "have",
                     spell_things(found, "row").text,
                     load->settings->message_files.count ? "--messages" : "--expect-rows", expected,
                     found < expected ? "the export was cut off, or a file is missing"
                                      : "the count belongs to another export, or values hold line breaks");
}

static bool count_records(struct load *load, struct load_input *input, uint64_t *count, struct error *error)
{
    struct piece piece = {0};
    struct walk walk;
    bool counted = walk_open(&walk, load, input, error);

    do {
        uint64_t records = 0;

        chunk_release(piece.chunk);
        counted = counted && walk_take(&walk, (struct walk_limits){UINT64_MAX, UINT64_MAX, SIZE_MAX}, &piece,
                                       &records, error);
        *count += records;
    } while (counted && piece.chunk);
    walk_close(&walk);
    return counted;
}

/* Too many records may yet turn out to be blank lines, or the parts of rejected rows. */
bool expect_check_files(struct load *load, uint64_t expected, struct error *error)
{
    uint64_t count = 0;

    if (expected == SETTINGS_UNSET || load->bytes_total == 0)
        return true;
    for (size_t i = 0; i < load->input_list.count; i++) {
        if (!count_records(load, &load->inputs[i], &count, error))
            return false;
    }
    return count >= expected || refuse_count(load, count, expected, error);
}

bool expect_check_outcome(const struct load *load, uint64_t expected, struct error *error)
{
    struct input_counts counts = load_counts(load);
    uint64_t found = counts.loaded + counts.already_loaded + counts.rejected;

    return expected == SETTINGS_UNSET || found == expected || refuse_count(load, found, expected, error);
}
