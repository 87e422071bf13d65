/* The back end's memory. */
#ifndef SIFTCU_CPU_MEMORY_H
#define SIFTCU_CPU_MEMORY_H

#include "core/error.h"

/* Aligned to a cache line, not zeroed, and ended with free(). Adds its size to *tally, unless that is NULL. */
siftcu_status siftcu_cpu_reserve(void *pointer_out, size_t bytes, size_t *tally, siftcu_error *err);

#endif
