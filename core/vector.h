/* Letting the compiler vectorise for the processor that the program finds itself on. */
#ifndef SIFTCU_CORE_VECTOR_H
#define SIFTCU_CORE_VECTOR_H

#include "core/maths.h"

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SIFTCU_SANITIZED 1
#else
#define SIFTCU_SANITIZED 0
#endif

/* Compiles a static function once for each instruction set. The loader picks one, which it does before
 * ThreadSanitizer is ready for it, and no sanitizer's checks are vectorised. Only GCC 12 and later can pick by level,
 * which brings fused multiply-adds. ThreadSanitizer would make these loops too slow to run a video through. */
#if defined(__SANITIZE_THREAD__)
#define SIFTCU_CLONED __attribute__((no_sanitize("thread")))
#elif !defined(__x86_64__) || !SIFTCU_FOR_SPEED
#define SIFTCU_CLONED
#elif __GNUC__ >= 12
#define SIFTCU_CLONED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define SIFTCU_CLONED __attribute__((target_clones("avx512f", "avx2", "default")))
#endif

/* As SIFTCU_INLINE, for a hot loop over the stack with constant bounds, which a sanitizer would only slow down. */
#if SIFTCU_SANITIZED
#define SIFTCU_FIXED_LOOP static __attribute__((noinline, no_sanitize("address", "thread", "undefined")))
#else
#define SIFTCU_FIXED_LOOP SIFTCU_INLINE
#endif

/* Before a loop whose stores change nothing that it loads. */
#ifdef __clang__
#define SIFTCU_INDEPENDENT_ITERATIONS _Pragma("clang loop vectorize(assume_safety)")
#else
#define SIFTCU_INDEPENDENT_ITERATIONS _Pragma("GCC ivdep")
#endif

enum { SIFTCU_CACHE_LINE = 64, SIFTCU_LINE_FLOATS = SIFTCU_CACHE_LINE / sizeof(float) };

/* A loop that runs on to this count needs no slow remainder. */
SIFTCU_INLINE int siftcu_whole_vectors(int count)
{
    return SIFTCU_LINE_FLOATS * siftcu_divide_up(count, SIFTCU_LINE_FLOATS);
}

#endif
