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
