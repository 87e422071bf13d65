/* Arithmetic in three dimensions. */
#ifndef RENDER_SPACE_VECTORS_H
#define RENDER_SPACE_VECTORS_H

#include <math.h>

#include "siftcu.h"

typedef siftcu_vec3 vec3;

enum { AXIS_RIGHT, AXIS_DOWN, AXIS_AHEAD };

/* from + distance * way */
static inline vec3 vec3_step(vec3 from, double distance, vec3 way)
{
    return (vec3){from.x + distance * way.x, from.y + distance * way.y, from.z + distance * way.z};
}

static inline vec3 vec3_between(vec3 from, vec3 to)
{
    return vec3_step(to, -1, from);
}

static inline vec3 vec3_scale(double factor, vec3 v)
{
    return (vec3){factor * v.x, factor * v.y, factor * v.z};
}

static inline vec3 vec3_mix(vec3 from, vec3 to, double share)
{
    return vec3_step(from, share, vec3_between(from, to));
}

static inline double vec3_dot(vec3 a, vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline vec3 vec3_cross(vec3 a, vec3 b)
{
    return (vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double vec3_distance(vec3 a, vec3 b)
{
    const vec3 gap = vec3_between(a, b);
    return sqrt(vec3_dot(gap, gap));
}

/* Zero stays zero. */
static inline vec3 vec3_unit(vec3 v)
{
    const double length = sqrt(vec3_dot(v, v));
    return length > 0 ? vec3_scale(1 / length, v) : v;
}

/* The unit vector at right angles to a unit axis that is nearest to `wanted`, or any if that lies along the axis. */
static inline vec3 vec3_across(vec3 axis, vec3 wanted)
{
    if (fabs(vec3_dot(axis, vec3_unit(wanted))) > 0.9999 || vec3_dot(wanted, wanted) == 0)
        wanted = fabs(axis.x) < 0.5 ? (vec3){1, 0, 0} : (vec3){0, 1, 0};
    return vec3_unit(vec3_step(wanted, -vec3_dot(axis, wanted), axis));
}

static inline vec3 mat3_column(const siftcu_mat3 *matrix, int column)
{
    return (vec3){matrix->m[column], matrix->m[3 + column], matrix->m[6 + column]};
}

static inline siftcu_mat3 mat3_from_columns(vec3 a, vec3 b, vec3 c)
{
    return (siftcu_mat3){{a.x, b.x, c.x, a.y, b.y, c.y, a.z, b.z, c.z}};
}

static inline vec3 mat3_apply(const siftcu_mat3 *matrix, vec3 v)
{
    return vec3_step(vec3_step(vec3_scale(v.x, mat3_column(matrix, 0)), v.y, mat3_column(matrix, 1)), v.z,
                     mat3_column(matrix, 2));
}

#endif
