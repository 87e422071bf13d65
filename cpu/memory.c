#include "cpu/memory.h"

#include "cpu/vector.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20 };

siftcu_status siftcu_cpu_reserve(void *pointer_out, size_t bytes, size_t *tally, siftcu_error *err)
{
    const bool huge = bytes >= HUGE_PAGE;
    void *pointer;
    if (posix_memalign(&pointer, huge ? HUGE_PAGE : SIFTCU_CACHE_LINE, bytes))
        return SIFTCU_FAIL(err, SIFTCU_ERROR_MEMORY, "cannot get %zu bytes of host memory", bytes);
    /* Only a hint: small pages would make the first frame, and every patch's scattered reads, slower. */
    if (huge)
        (void)madvise(pointer, bytes, MADV_HUGEPAGE);
    memcpy(pointer_out, &pointer, sizeof pointer);
    if (tally)
        *tally += bytes;
    return SIFTCU_OK;
}
