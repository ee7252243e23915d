#include <criterion/criterion.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "source/guard.h"
#include "support/files.h"

#define PREVIOUS_HANDLER_RAN 42

static volatile uint8_t *map_page_beyond_end(void)
{
    int descriptor = open(files_write_text("empty", ""), O_RDONLY);
    void *page = mmap(NULL, 1, PROT_READ, MAP_SHARED, descriptor, 0);

    cr_assert_neq(page, MAP_FAILED);
    close(descriptor);
    return page;
}

/* The process ends without tidying up, so its folder goes first. */
static void fault_beside_a_guarded_page(void)
{
    volatile uint8_t *ours = map_page_beyond_end();
    volatile uint8_t *theirs = map_page_beyond_end();
    atomic_bool unreadable = false;

    unlink(files_path("empty"));
    rmdir(files_folder());
    guard_add((void *)ours, 1, &unreadable);
    guard_remove(guard_add((void *)theirs, 1, &unreadable));
    cr_assert_eq(*ours, 0);
    cr_assert(unreadable);
    cr_assert_fail("read %d from a page that is not there", *theirs);
}

Test(guard, a_fault_in_another_mapping_still_ends_the_process, .signal = SIGBUS)
{
    signal(SIGBUS, SIG_DFL);
    fault_beside_a_guarded_page();
}

static void leave(int number)
{
    (void)number;
    _exit(PREVIOUS_HANDLER_RAN);
}

Test(guard, a_fault_in_another_mapping_goes_to_the_previous_handler, .exit_code = PREVIOUS_HANDLER_RAN)
{
    signal(SIGBUS, leave);
    fault_beside_a_guarded_page();
}
