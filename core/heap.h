/* Plain host memory, for free(). */
#ifndef SIFTCU_CORE_HEAP_H
#define SIFTCU_CORE_HEAP_H

#include "core/error.h"

/* Zeroed. */
siftcu_status siftcu_calloc(void *pointer_out, size_t count, size_t size, siftcu_error *err);

siftcu_status siftcu_allocate_aligned(void **out, size_t alignment, size_t bytes, siftcu_error *err);

#endif
