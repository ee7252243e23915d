#include <criterion/criterion.h>

#include "load/error_file.h"
#include "load/reject.h"
#include "support/files.h"

static void add(struct error_file *file, uint64_t offset, struct slice record)
{
    struct error error = {0};
    json_t *rejects = json_pack("[o]", reject_from_server((struct block){record, {offset, 1}}, &error));

    cr_assert(error_file_add(file, rejects, record, &error), "%s", error.message);
    json_decref(rejects);
}

Test(error_file, a_last_record_without_a_line_end_stands_last_in_a_large_file_too)
{
    struct inputs inputs = {0};
    struct claimant claimant = {digest_random(), slice_of("id\n"), .inputs = &inputs};
    struct error_file *file = error_file_new(NULL, files_path("bad"), "a.dat", claimant);
    static uint8_t zeros[33 * MIB];
    struct slice large = {zeros, sizeof zeros};
    struct error error;

    add(file, 0, large);
    add(file, large.size + 9, slice_of("last"));
    add(file, large.size, slice_of("middle\n"));
    cr_assert(error_file_finish(file, true, &error), "%s", error.message);

    struct buffer written = files_read("bad");
    cr_expect_str_eq(buffer_text(&written) + claimant.header.size + large.size, "middle\nlast");

    /* Only a pair whose reasons match its records is known as the load's own, and removed. */
    cr_assert(error_file_finish(file, true, &error), "%s", error.message);
    cr_expect_not(files_exist("bad"));
    buffer_free(&written);
    error_file_free(file);
}
