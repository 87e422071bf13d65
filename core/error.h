/* Reporting failures. */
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

#endif
