/* The back end's memory. */
#ifndef SIFTCU_CPU_MEMORY_H
#define SIFTCU_CPU_MEMORY_H

#include "core/error.h"

/* Aligned to a cache line, not zeroed, and ended with free(). Adds its size to *total_bytes, unless that is NULL. */
siftcu_status siftcu_cpu_reserve(void *pointer_out, size_t bytes, size_t *total_bytes, siftcu_error *err);

#endif
