/* Plain host memory, for free(). */
#ifndef SIFTCU_CORE_HEAP_H
#define SIFTCU_CORE_HEAP_H

#include "core/error.h"

/* Zeroed. */
siftcu_status siftcu_calloc(void *pointer_out, size_t count, size_t size, siftcu_error *err);

siftcu_status siftcu_allocate_aligned(void **out, size_t alignment, size_t bytes, siftcu_error *err);

/* Memory that is used again and again. Start from zeros. */
typedef struct siftcu_buffer {
    void *memory;
    size_t bytes;
} siftcu_buffer;

/* Makes it at least so large, and not NULL. The first loses what it held, and the second keeps that. */
siftcu_status siftcu_reserve(siftcu_buffer *buffer, size_t bytes, siftcu_error *err);
siftcu_status siftcu_extend(siftcu_buffer *buffer, size_t bytes, siftcu_error *err);

/* Likewise, but with no room to spare. */
siftcu_status siftcu_extend_exactly(siftcu_buffer *buffer, size_t bytes, siftcu_error *err);

#endif
