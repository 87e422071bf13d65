/* From a ray in the camera to a pixel, with the derivatives. */
#ifndef SIFTCU_CORE_GEOMETRY_LENS_H
#define SIFTCU_CORE_GEOMETRY_LENS_H

#include "core/error.h"
#include "core/geometry/rigid.h"

#define SIFTCU_LEAST_PINHOLE_COSINE 0.1 /* of a ray's angle from the axis: no pinhole is wider */

/* A place on the plane at a distance of 1, once it is distorted. */
typedef struct siftcu_distorted {
    bool is_visible;
    siftcu_vec2 at;
    siftcu_vec3 x_by_ray, y_by_ray;
    siftcu_vec2 by_k1, by_k2;
} siftcu_distorted;

SIFTCU_MATH siftcu_distorted siftcu_distort_pinhole(const double *terms, siftcu_vec3 ray)
{
    const double k1 = terms[0], k2 = terms[1], p1 = terms[2], p2 = terms[3], k3 = terms[4], *k456 = terms + 5;
    const double per_z = 1 / ray.z, x = ray.x * per_z, y = ray.y * per_z, r2 = x * x + y * y;
    const double per_divisor = 1 / (1 + r2 * (k456[0] + r2 * (k456[1] + r2 * k456[2])));
    const double factor = (1 + r2 * (k1 + r2 * (k2 + r2 * k3))) * per_divisor;
    const double slope = /* of the factor, by r2 */
        (k1 + r2 * (2 * k2 + 3 * r2 * k3) - factor * (k456[0] + r2 * (2 * k456[1] + 3 * r2 * k456[2]))) * per_divisor;
    const double xx = (factor + 2 * x * x * slope + 2 * p1 * y + 6 * p2 * x) * per_z;
    const double xy = 2 * (x * y * slope + p1 * x + p2 * y) * per_z;
    const double yy = (factor + 2 * y * y * slope + 6 * p1 * y + 2 * p2 * x) * per_z;
    const double by_k1 = r2 * per_divisor, widest = 1 / (SIFTCU_LEAST_PINHOLE_COSINE * SIFTCU_LEAST_PINHOLE_COSINE);
    return (siftcu_distorted){
        .is_visible = ray.z > 0 && r2 < widest && factor > 0 && factor + 2 * r2 * slope > 0,
        .at = {x * factor + 2 * p1 * x * y + p2 * (r2 + 2 * x * x),
               y * factor + 2 * p2 * x * y + p1 * (r2 + 2 * y * y)},
        .x_by_ray = {xx, xy, -xx * x - xy * y},
        .y_by_ray = {xy, yy, -xy * x - yy * y},
        .by_k1 = {x * by_k1, y * by_k1},
        .by_k2 = {x * by_k1 * r2, y * by_k1 * r2},
    };
}

/* Kannala and Brandt (2006): the radius is an odd polynomial in the angle from the axis. */
SIFTCU_MATH siftcu_distorted siftcu_distort_fisheye(const double *k, siftcu_vec3 ray)
{
    const double square = siftcu_dot(ray, ray), across = sqrt(ray.x * ray.x + ray.y * ray.y + 1e-18 * square);
    const double angle = atan2(across, ray.z), a2 = angle * angle, c = ray.x / across, s = ray.y / across;
    const double radius = angle * (1 + a2 * (k[0] + a2 * (k[1] + a2 * (k[2] + a2 * k[3]))));
    const double slope = 1 + a2 * (3 * k[0] + a2 * (5 * k[1] + a2 * (7 * k[2] + a2 * 9 * k[3])));
    const double around = radius / across, outwards = slope * ray.z / square - around, by_z = -slope * across / square;
    const double by_k1 = angle * a2;
    return (siftcu_distorted){
        .is_visible = slope > 0 && radius > 0,
        .at = {c * radius, s * radius},
        .x_by_ray = {around + c * c * outwards, c * s * outwards, c * by_z},
        .y_by_ray = {c * s * outwards, around + s * s * outwards, s * by_z},
        .by_k1 = {c * by_k1, s * by_k1},
        .by_k2 = {c * by_k1 * a2, s * by_k1 * a2},
    };
}

/* The ray may have any length. */
SIFTCU_MATH siftcu_distorted siftcu_distort(const siftcu_lens *lens, siftcu_vec3 ray)
{
    if (lens->projection == SIFTCU_PROJECTION_FISHEYE)
        return siftcu_distort_fisheye(lens->distortion, ray);
    return siftcu_distort_pinhole(lens->distortion, ray);
}

/* The unit ray in the camera. Past where the distortion folds back, it is the nearest that the lens sees. */
siftcu_vec3 siftcu_unproject(const siftcu_lens *lens, double zoom, siftcu_vec2 pixel);

/* The lens of the other projection whose first two radial terms fit this one's picture best. */
siftcu_lens siftcu_convert_lens(const siftcu_lens *lens, siftcu_projection projection);

/* The angle from the axis to the picture's corner, in radians. */
double siftcu_corner_angle(const siftcu_lens *lens);

siftcu_status siftcu_check_lens(const siftcu_lens *lens, siftcu_error *err);

#endif
