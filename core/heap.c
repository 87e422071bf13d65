#include "core/heap.h"

#include <stdlib.h>
#include <string.h>

static siftcu_status lack_memory(size_t bytes, siftcu_error *err)
{
    return SIFTCU_FAIL(err, SIFTCU_ERROR_MEMORY, "cannot get %g MB of host memory", (double)bytes / 1e6);
}

siftcu_status siftcu_calloc(void *pointer_out, size_t count, size_t size, siftcu_error *err)
{
    void *pointer = calloc(count, size);
    memcpy(pointer_out, &pointer, sizeof pointer);
    if (!pointer)
        return lack_memory(count * size, err);
    return SIFTCU_OK;
}

siftcu_status siftcu_allocate_aligned(void **out, size_t alignment, size_t bytes, siftcu_error *err)
{
    if (posix_memalign(out, alignment, bytes) != 0)
        return lack_memory(bytes, err);
    return SIFTCU_OK;
}

siftcu_status siftcu_extend_exactly(siftcu_buffer *buffer, size_t bytes, siftcu_error *err)
{
    if (buffer->memory && bytes <= buffer->bytes)
        return SIFTCU_OK;
    void *memory = realloc(buffer->memory, bytes ? bytes : 1);
    if (!memory)
        return lack_memory(bytes, err);
    *buffer = (siftcu_buffer){memory, bytes};
    return SIFTCU_OK;
}

/* It grows by half again, so that sizes that creep cost few allocations. */
siftcu_status siftcu_extend(siftcu_buffer *buffer, size_t bytes, siftcu_error *err)
{
    return siftcu_extend_exactly(buffer, bytes > buffer->bytes ? bytes + bytes / 2 : bytes, err);
}

siftcu_status siftcu_reserve(siftcu_buffer *buffer, size_t bytes, siftcu_error *err)
{
    if (bytes > buffer->bytes) {
        free(buffer->memory);
        *buffer = (siftcu_buffer){0};
    }
    return siftcu_extend(buffer, bytes, err);
}
