#include "tests/faults/injector.h"

#include <pthread.h>
#include <search.h>
#include <stddef.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *tree;
static _Atomic int count;
_Atomic size_t buffer_bytes;

static int compare(const void *a, const void *b)
{
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

/* Inverted, or LeakSanitizer would take it for a pointer, and the block for one still in use. */
static void *key_of(uintptr_t handle)
{
    return (void *)~handle; // NOLINT(performance-no-int-to-ptr)
}

void ledger_open(uintptr_t handle)
{
    pthread_mutex_lock(&lock);
    count += handle && tsearch(key_of(handle), &tree, compare);
    pthread_mutex_unlock(&lock);
}

void ledger_close(uintptr_t handle)
{
    pthread_mutex_lock(&lock);
    count -= tdelete(key_of(handle), &tree, compare) != NULL;
    pthread_mutex_unlock(&lock);
}

int ledger_count(void)
{
    return count;
}
