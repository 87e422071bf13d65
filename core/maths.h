/* The base of the maths that both back ends share. It is valid as C and as CUDA, and is written so that a C
 * compiler can vectorise the loops that call it. */
#ifndef SIFTCU_CORE_MATHS_H
#define SIFTCU_CORE_MATHS_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#ifdef __CUDACC__
#define SIFTCU_MATH static __forceinline__ __host__ __device__
#else
#define SIFTCU_MATH static inline __attribute__((always_inline))
#endif

#define SIFTCU_PI 3.14159265358979f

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

SIFTCU_MATH int siftcu_divide_up(int value, int divisor)
{
    return (value + divisor - 1) / divisor;
}

/* atan2 in whole turns, from -0.5 to 0.5, within 3e-5 of a turn. (0, 0) gives 0. */
SIFTCU_MATH float siftcu_turns(float y, float x)
{
    const float ax = fabsf(x), ay = fabsf(y);
    const bool steep = ay > ax;
    const float slope = (steep ? ax : ay) / ((steep ? ay : ax) + 1e-30f), square = slope * slope;
    const float octant = slope * (0.1590298f + square * (-0.0511166f + square * (0.0232787f - square * 0.0062049f)));
    const float quadrant = steep ? 0.25f - octant : octant;
    return copysignf(x < 0.0f ? 0.5f - quadrant : quadrant, y);
}

#endif
