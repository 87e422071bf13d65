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
    return pointer ? SIFTCU_OK : lack_memory(count * size, err);
}

siftcu_status siftcu_allocate_aligned(void **out, size_t alignment, size_t bytes, siftcu_error *err)
{
    return posix_memalign(out, alignment, bytes) ? lack_memory(bytes, err) : SIFTCU_OK;
}
