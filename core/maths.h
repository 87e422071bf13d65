/* The base of the maths that both back ends share. It is valid as C and as CUDA, and is written so that a C
 * compiler can vectorise the loops that call it. */
#ifndef SIFTCU_CORE_MATHS_H
#define SIFTCU_CORE_MATHS_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Whether the build is one for speed. Forced inlining and clones make any other several times slower to compile. */
#if defined(__OPTIMIZE__) && !defined(__OPTIMIZE_SIZE__) && !defined(__SANITIZE_ADDRESS__)
#define SIFTCU_FOR_SPEED 1
#else
#define SIFTCU_FOR_SPEED 0
#endif

/* For what a cloned function calls, so that it takes on the caller's instruction set. */
#if SIFTCU_FOR_SPEED
#define SIFTCU_INLINE static inline __attribute__((always_inline))
#else
#define SIFTCU_INLINE static inline
#endif

#ifdef __CUDACC__
#define SIFTCU_MATH static __forceinline__ __host__ __device__
#else
#define SIFTCU_MATH SIFTCU_INLINE
#endif

/* For a loop of constant length over a local array, which can then live in registers. */
#if defined(__CUDA_ARCH__)
#define SIFTCU_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define SIFTCU_UNROLL
#else
#define SIFTCU_UNROLL _Pragma("GCC unroll 9")
#endif

#define SIFTCU_PI 3.14159265358979f
#define SIFTCU_GOLDEN_ANGLE 2.39996323f
#define SIFTCU_TINY 1e-30f /* added to what may be 0, before dividing by it */

SIFTCU_MATH int siftcu_min(int a, int b)
{
    return a < b ? a : b;
}

SIFTCU_MATH int siftcu_max(int a, int b)
{
    return a > b ? a : b;
}

SIFTCU_MATH int siftcu_clamp(int value, int low, int high)
{
    return siftcu_min(siftcu_max(value, low), high);
}

/* Unlike fminf and fmaxf, these are one instruction. A NaN in `a` gives `b`. */
SIFTCU_MATH float siftcu_lesser(float a, float b)
{
    return a < b ? a : b;
}

SIFTCU_MATH float siftcu_greater(float a, float b)
{
    return a > b ? a : b;
}

SIFTCU_MATH float siftcu_square_distance(float dx, float dy)
{
    return dx * dx + dy * dy;
}

SIFTCU_MATH int siftcu_divide_up(int value, int divisor)
{
    return (value + divisor - 1) / divisor;
}

/* For counts of frames, which must not overflow. Neither may be negative. */
SIFTCU_MATH int siftcu_saturating_add(int count, int more)
{
    return siftcu_min(count, INT32_MAX - more) + more;
}

/* A bijection that scatters neighbouring numbers. */
SIFTCU_MATH uint32_t siftcu_hash(uint32_t number)
{
    number = (number ^ number >> 16) * 0x9e3779b1u;
    number = (number ^ number >> 15) * 0x85ebca6bu;
    return number ^ number >> 16;
}

/* Floats that are not negative have the order of their bits. */
SIFTCU_MATH uint32_t siftcu_float_bits(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

SIFTCU_MATH float siftcu_float_of_bits(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* atan2 in whole turns, from -0.5 to 0.5, within 3e-5 of a turn. (0, 0) gives 0. */
SIFTCU_MATH float siftcu_turns(float y, float x)
{
    const float ax = fabsf(x), ay = fabsf(y);
    const bool steep = ay > ax;
    const float slope = (steep ? ax : ay) / ((steep ? ay : ax) + SIFTCU_TINY), square = slope * slope;
    const float octant = slope * (0.1590298f + square * (-0.0511166f + square * (0.0232787f - square * 0.0062049f)));
    const float quadrant = steep ? 0.25f - octant : octant;
    return copysignf(x < 0.0f ? 0.5f - quadrant : quadrant, y);
}

#endif
