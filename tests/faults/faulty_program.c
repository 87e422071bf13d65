/* What makes faulty-siftcu of the program. An allocation is known by its place, a hash of the call stack, which unlike
 * its number among all allocations does not depend on the timing of threads.
 *
 * ALLOCATION_LOG      a file that gets each allocation's function and place, and `failed` for the one that does
 * FAILING_ALLOCATION  a place, and which of the allocations there fails, from 1 */
#include "tests/faults/injector.h"

#include <execinfo.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { STACK_DEPTH = 64, STATUS_LEAKED = 99 };

extern char __executable_start, etext; /* from the linker */

static int log_file = -1;
static uint64_t failing_place;
static _Atomic long countdown;

__attribute__((constructor)) static void read_settings(void)
{
    const char *log = getenv("ALLOCATION_LOG");
    char *failing = getenv("FAILING_ALLOCATION");
    if (log)
        log_file = open(log, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND, 0666);
    if (failing) {
        failing_place = strtoull(failing, &failing, 16);
        countdown = strtol(failing, NULL, 10);
    }
}

__attribute__((destructor)) static void check_for_leaks(void)
{
    if (!ledger_count())
        return;
    fprintf(stderr, "%d allocations leaked\n", ledger_count());
    _exit(STATUS_LEAKED);
}

/* Leaves out shared libraries, whose addresses change from run to run. */
static uint64_t find_place(void)
{
    void *stack[STACK_DEPTH];
    const uintptr_t start = (uintptr_t)&__executable_start, size = (uintptr_t)&etext - start;
    uint64_t place = 0;
    for (int depth = backtrace(stack, STACK_DEPTH); depth--;)
        if ((uintptr_t)stack[depth] - start < size)
            place = (place + ((uintptr_t)stack[depth] - start)) * 0x9e3779b97f4a7c15;
    return place;
}

bool allocation_fails(const char *function)
{
    const uint64_t place = find_place();
    const bool fails = place == failing_place && --countdown == 0;
    if (log_file >= 0)
        dprintf(log_file, "%s %016" PRIx64 "%s\n", function, place, fails ? " failed" : "");
    return fails;
}
