#include "source/guard.h"

#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/mman.h>
#include <threads.h>
#include <unistd.h>

#include "base/memory.h"

/* The handler can take no lock, so guards are reused and never leave their list. */
struct guard {
    struct guard *next;
    atomic_bool taken;
    atomic_uint generation; /* odd while the fields below describe a mapping */
    atomic_uintptr_t start;
    atomic_size_t size;
    _Atomic(atomic_bool *) unreadable;
};

static _Atomic(struct guard *) guards;
static struct sigaction previous;
static size_t page_size;

static atomic_bool *flag_for(uintptr_t address)
{
    for (struct guard *guard = guards; guard; guard = guard->next) {
        unsigned generation = guard->generation;
        bool holds_address = address - guard->start < guard->size;

        if (generation % 2 == 1 && holds_address && guard->generation == generation)
            return guard->unreadable;
    }
    return NULL;
}

static bool replace_with_zeros(uint8_t *address)
{
    atomic_bool *unreadable = flag_for((uintptr_t)address);

    if (!unreadable)
        return false;
    atomic_store(unreadable, true);
    return mmap(address - (uintptr_t)address % page_size, page_size, PROT_READ,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED;
}

static void pass_on(int number, siginfo_t *details, void *context)
{
    if (previous.sa_handler == SIG_DFL || previous.sa_handler == SIG_IGN) {
        sigaction(number, &previous, NULL);
        raise(number);
    } else if (previous.sa_flags & SA_SIGINFO) {
        previous.sa_sigaction(number, details, context);
    } else {
        previous.sa_handler(number);
    }
}

static void handle_fault(int number, siginfo_t *details, void *context)
{
    int saved = errno;
    bool from_kernel = details->si_code > 0;

    if (!from_kernel || !replace_with_zeros(details->si_addr))
        pass_on(number, details, context);
    errno = saved;
}

static void install_handler(void)
{
    struct sigaction action = {.sa_sigaction = handle_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};

    page_size = (size_t)sysconf(_SC_PAGESIZE);
    sigaction(SIGBUS, &action, &previous);
}

static struct guard *take_guard(void)
{
    for (struct guard *guard = guards; guard; guard = guard->next)
        if (!guard->taken && !atomic_exchange(&guard->taken, true))
            return guard;

    struct guard *guard = memory_zeroed(1, sizeof *guard);

    guard->taken = true;
    do
        guard->next = guards;
    while (!atomic_compare_exchange_weak(&guards, &guard->next, guard));
    return guard;
}

struct guard *guard_add(void *start, size_t size, atomic_bool *unreadable)
{
    static once_flag installed = ONCE_FLAG_INIT;
    struct guard *guard = take_guard();

    call_once(&installed, install_handler);
    guard->start = (uintptr_t)start;
    guard->size = size;
    guard->unreadable = unreadable;
    guard->generation++;
    return guard;
}

void guard_remove(struct guard *guard)
{
    guard->generation++;
    guard->taken = false;
}
