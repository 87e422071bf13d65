/* Allocations that fail on demand, and a ledger of those that are live. redirect.sh sends the product's calls of each
 * function NAME to the __wrap_NAME that this folder defines. Tests and other libraries keep the real ones. */
#ifndef SIFTCU_TESTS_INJECTOR_H
#define SIFTCU_TESTS_INJECTOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Each program that links the injector defines this. Any thread may call it. */
bool allocation_fails(const char *function);

/* These ignore 0, and closing ignores what was never opened. */
void ledger_open(uintptr_t handle);
void ledger_close(uintptr_t handle);
int ledger_count(void);

/* All that has been asked of the allocators of large buffers, posix_memalign and cudaMalloc. */
extern _Atomic size_t buffer_bytes;

/* Called from another macro, so that a name which is itself a macro, as some of CUDA 12's are, is expanded first. */
#define WRAPPER_OF(name) __wrap_##name

/* Begins a wrapper, whose type the compiler checks against the real function's. */
#define WRAPPER(type, name, ...)                                                                                       \
    __typeof__(name) WRAPPER_OF(name);                                                                                 \
    type WRAPPER_OF(name)(__VA_ARGS__)

/* A whole wrapper, which gives one of two expressions. */
// NOLINTBEGIN(bugprone-macro-parentheses): these are lists
#define FALLIBLE(type, name, parameters, failure, success)                                                             \
    __typeof__(name) WRAPPER_OF(name);                                                                                 \
    type WRAPPER_OF(name) parameters                                                                                   \
    {                                                                                                                  \
        return allocation_fails(#name) ? (failure) : (success);                                                        \
    }
// NOLINTEND(bugprone-macro-parentheses)

#endif
