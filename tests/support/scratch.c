#include "tests/support/scratch.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct deferred {
    void (*end)(void *);
    void *thing;
    struct deferred *older;
} deferred;

static deferred *newest;

static void *alloc_or_abort(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory) {
        perror("scratch memory");
        abort();
    }
    return memory;
}

void *scratch_alloc(size_t count, size_t size)
{
    void *memory = alloc_or_abort(count, size);
    scratch_defer(free, memory);
    return memory;
}

void scratch_defer(void (*end)(void *), void *thing)
{
    deferred *entry = alloc_or_abort(1, sizeof *entry);
    *entry = (deferred){end, thing, newest};
    newest = entry;
}

void scratch_release(void)
{
    while (newest) {
        const deferred entry = *newest;
        free(newest);
        newest = entry.older;
        entry.end(entry.thing);
    }
}
