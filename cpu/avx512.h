/* For the few loops that gain much from instructions which no compiler finds. Each has a plain twin with the same
 * results. A sanitizer's build runs only those, so that one machine can test both. */
#ifndef SIFTCU_CPU_AVX512_H
#define SIFTCU_CPU_AVX512_H

#include "core/vector.h"

#if defined(__x86_64__) && !SIFTCU_SANITIZED
#include <immintrin.h>

#define SIFTCU_AVX512 1
#define SIFTCU_WITH_AVX512 __attribute__((target("fma,avx512f,avx512bw,avx512vl,avx512vbmi,avx512vnni")))
#define SIFTCU_PREFER_AVX512(fast, plain) (siftcu_has_avx512() ? (fast) : (plain))

/* As Ice Lake, Zen 4 and later have it. These two imply the rest. */
SIFTCU_INLINE bool siftcu_has_avx512(void)
{
    return __builtin_cpu_supports("avx512vbmi") && __builtin_cpu_supports("avx512vnni");
}

/* The vector that starts `count` floats before `middle`, which follows `left`. */
SIFTCU_WITH_AVX512 SIFTCU_INLINE __m512 siftcu_shift_in(__m512 left, __m512 middle, int count)
{
    const __m512i lanes = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    return _mm512_permutex2var_ps(left, _mm512_add_epi32(lanes, _mm512_set1_epi32(SIFTCU_LINE_FLOATS - count)), middle);
}
#else
#define SIFTCU_AVX512 0
#define SIFTCU_PREFER_AVX512(fast, plain) (plain)
#endif

#endif
