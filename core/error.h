/* Reporting failures, and taking in the caller's structs. */
#ifndef SIFTCU_CORE_ERROR_H
#define SIFTCU_CORE_ERROR_H

#include "siftcu.h"

/* Returns from the calling function if `call` fails. */
#define SIFTCU_TRY(call)                                                                                               \
    do {                                                                                                               \
        const siftcu_status tried = (call);                                                                            \
        if (tried != SIFTCU_OK)                                                                                        \
            return tried;                                                                                              \
    } while (0)

/* Writes the message, if `err` is not NULL, and gives `status`. A macro, so that analysers see the value. */
#define SIFTCU_FAIL(err, status, ...) (siftcu_explain(err, __VA_ARGS__), (status))

__attribute__((format(printf, 2, 3))) void siftcu_explain(siftcu_error *err, const char *format, ...);

/* Zeroed host memory. */
siftcu_status siftcu_calloc(void *pointer_out, size_t count, size_t size, siftcu_error *err);

siftcu_status siftcu_allocate_aligned(void **out, size_t alignment, size_t bytes, siftcu_error *err);

/* Copies a caller's struct over one of ours that holds the defaults, which stand for any fields that the caller's
 * version lacks, and for all of them if `theirs` is NULL. Both begin with their size. */
siftcu_status siftcu_adopt(void *ours, const void *theirs, const char *type, siftcu_error *err);

siftcu_status siftcu_check_memory(siftcu_memory memory, siftcu_error *err);
siftcu_status siftcu_check_ratio(float ratio, siftcu_error *err);

#endif
