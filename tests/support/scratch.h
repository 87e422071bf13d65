/* Things that last until the end of a test, so that a test need not end each one. For one thread only. */
#ifndef SIFTCU_TESTS_SCRATCH_H
#define SIFTCU_TESTS_SCRATCH_H

#include <stddef.h>

/* Zeroed. Aborts if there is no memory. */
void *scratch_alloc(size_t count, size_t size);

void scratch_defer(void (*end)(void *), void *thing);

/* Ends everything, the newest first. */
void scratch_release(void);

#endif
