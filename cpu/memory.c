#include "cpu/memory.h"

#include "core/heap.h"
#include "core/vector.h"

#include <string.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20 };

siftcu_status siftcu_cpu_reserve(void *pointer_out, size_t bytes, size_t *total_bytes, siftcu_error *err)
{
    const bool huge = bytes >= HUGE_PAGE;
    void *pointer;
    SIFTCU_TRY(siftcu_allocate_aligned(&pointer, huge ? HUGE_PAGE : SIFTCU_CACHE_LINE, bytes, err));
    /* Only a hint: small pages would make the first frame, and every patch's scattered reads, slower. */
    if (huge)
        (void)madvise(pointer, bytes, MADV_HUGEPAGE);
    memcpy(pointer_out, &pointer, sizeof pointer);
    if (total_bytes)
        *total_bytes += bytes;
    return SIFTCU_OK;
}
