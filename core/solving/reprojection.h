/* Where a camera would see a point, against where it was measured, with the derivatives by all that is adjusted. */
#ifndef SIFTCU_CORE_SOLVING_REPROJECTION_H
#define SIFTCU_CORE_SOLVING_REPROJECTION_H

#include "core/geometry/lens.h"

/* A point by its inverse distance along a ray (Civera et al. 2008). It stays well conditioned with no parallax, and at
 * infinity. The origin is where a camera that saw it once was, and is not adjusted. */
typedef struct siftcu_ray_point {
    siftcu_vec3 origin, direction;
    double inverse_depth;
} siftcu_ray_point;

/* A rolling shutter reads each pixel at another time. So a point has moved on by its own velocity in the picture, which
 * takes in both the turn and the parallax and needs no velocity of the camera. */
typedef struct siftcu_optics {
    siftcu_lens lens;
    siftcu_vec2 readout; /* as a shot's */
} siftcu_optics;

typedef struct siftcu_measurement {
    float x, y;
    float weight; /* the reciprocal of its standard deviation */
    float vx, vy; /* in pixels a frame */
} siftcu_measurement;

/* The parameters of a step. A turn is about the camera's axes. The zoom and the focal length are logarithms. */
enum { SIFTCU_TURN = 0, SIFTCU_SHIFT = 3, SIFTCU_ZOOM = 6 };
enum { SIFTCU_FOCAL, SIFTCU_CX, SIFTCU_CY, SIFTCU_K1, SIFTCU_K2, SIFTCU_READOUT_X, SIFTCU_READOUT_Y };
enum { SIFTCU_INVERSE_DEPTH_TERM = 2, SIFTCU_POINT_TERMS = 3 }; /* after two across the ray */
enum { SIFTCU_TERMS = 7, SIFTCU_PADDED_TERMS = 8 };             /* of a pose, and of the optics */

/* Sets of them. */
enum {
    SIFTCU_FREE_TURN = 7 << SIFTCU_TURN,
    SIFTCU_FREE_SHIFT = 7 << SIFTCU_SHIFT,
    SIFTCU_FREE_ZOOM = 1 << SIFTCU_ZOOM,
    SIFTCU_FREE_FOCAL = 1 << SIFTCU_FOCAL,
    SIFTCU_FREE_CENTRE = 3 << SIFTCU_CX,
    SIFTCU_FREE_DISTORTION = 3 << SIFTCU_K1,
    SIFTCU_FREE_READOUT = 3 << SIFTCU_READOUT_X,
};

/* Each has a row for x and one for y, in pixels. What a caller does not read is not computed, once this is inlined. */
typedef struct siftcu_reprojection {
    bool is_visible; /* if not, the rest means nothing */
    double error[2];
    double by_pose[2][SIFTCU_PADDED_TERMS], by_optics[2][SIFTCU_PADDED_TERMS], by_point[2][SIFTCU_POINT_TERMS];
} siftcu_reprojection;

typedef struct siftcu_tangents {
    siftcu_vec3 first, second;
} siftcu_tangents;

/* Duff et al. 2017. */
SIFTCU_MATH siftcu_tangents siftcu_tangents_of(siftcu_vec3 unit)
{
    const double sign = copysign(1, unit.z), a = -1 / (sign + unit.z), b = unit.x * unit.y * a;
    return (siftcu_tangents){{1 + sign * unit.x * unit.x * a, sign * b, -sign * unit.x},
                             {b, sign + unit.y * unit.y * a, -unit.y}};
}

/* In the world, and as long as the point's distance from there over that from its origin. */
SIFTCU_MATH siftcu_vec3 siftcu_ray_from(const siftcu_ray_point *point, siftcu_vec3 centre)
{
    return siftcu_along(point->direction, siftcu_minus(point->origin, centre), point->inverse_depth);
}

/* The same point, from another origin. */
SIFTCU_MATH siftcu_ray_point siftcu_move_origin(const siftcu_ray_point *point, siftcu_vec3 origin)
{
    const siftcu_vec3 ray = siftcu_ray_from(point, origin);
    const double factor = 1 / siftcu_length(ray);
    return (siftcu_ray_point){origin, siftcu_scaled(ray, factor), factor * point->inverse_depth};
}

SIFTCU_MATH siftcu_vec3 siftcu_position_of(const siftcu_ray_point *point)
{
    return siftcu_along(point->origin, point->direction, 1 / point->inverse_depth);
}

/* From the picture's middle, as shares of its sides. */
SIFTCU_MATH siftcu_vec2 siftcu_scan_position(const siftcu_lens *lens, siftcu_measurement measured)
{
    return (siftcu_vec2){measured.x / (double)lens->picture.width - 0.5,
                         measured.y / (double)lens->picture.height - 0.5};
}

/* Where it was when the picture's middle was read. */
SIFTCU_MATH siftcu_vec2 siftcu_unskew(const siftcu_optics *optics, siftcu_measurement measured)
{
    const siftcu_vec2 scan = siftcu_scan_position(&optics->lens, measured);
    const double delay = optics->readout.x * scan.x + optics->readout.y * scan.y;
    return (siftcu_vec2){measured.x - delay * measured.vx, measured.y - delay * measured.vy};
}

/* The unit ray, in the camera. */
SIFTCU_MATH siftcu_vec3 siftcu_bearing(const siftcu_optics *optics, double zoom, siftcu_measurement measured)
{
    return siftcu_unproject(&optics->lens, zoom, siftcu_unskew(optics, measured));
}

SIFTCU_MATH siftcu_reprojection siftcu_reproject(const siftcu_optics *optics, const siftcu_camera_pose *pose,
                                                 const siftcu_ray_point *point, siftcu_measurement measured)
{
    const siftcu_lens *lens = &optics->lens;
    const siftcu_vec3 ray = siftcu_rotate_back(&pose->rotation, siftcu_ray_from(point, pose->centre));
    const siftcu_distorted seen = siftcu_distort(lens, ray);
    const siftcu_vec2 goal = siftcu_unskew(optics, measured), scan = siftcu_scan_position(lens, measured);
    const siftcu_tangents across = siftcu_tangents_of(point->direction);
    siftcu_reprojection result;
    result.is_visible = seen.is_visible;
    SIFTCU_UNROLL
    for (int row = 0; row < 2; row++) {
        const double focal = pose->zoom * (row ? lens->fy : lens->fx), offset = focal * (row ? seen.at.y : seen.at.x);
        const double velocity = row ? measured.vy : measured.vx;
        const siftcu_vec3 by_ray = siftcu_scaled(row ? seen.y_by_ray : seen.x_by_ray, focal);
        const siftcu_vec3 by_turn = siftcu_cross(by_ray, ray), in_world = siftcu_rotate(&pose->rotation, by_ray),
                          by_shift = siftcu_scaled(in_world, -point->inverse_depth);
        const double by_pose[SIFTCU_PADDED_TERMS] = {by_turn.x,  by_turn.y,  by_turn.z, by_shift.x,
                                                     by_shift.y, by_shift.z, offset};
        const double by_optics[SIFTCU_PADDED_TERMS] = {offset,
                                                       row == 0,
                                                       row == 1,
                                                       focal * (row ? seen.by_k1.y : seen.by_k1.x),
                                                       focal * (row ? seen.by_k2.y : seen.by_k2.x),
                                                       velocity * scan.x,
                                                       velocity * scan.y};
        SIFTCU_UNROLL
        for (int term = 0; term < SIFTCU_PADDED_TERMS; term++) {
            result.by_pose[row][term] = by_pose[term];
            result.by_optics[row][term] = by_optics[term];
        }
        result.error[row] = offset + (row ? lens->cy - goal.y : lens->cx - goal.x);
        result.by_point[row][0] = siftcu_dot(in_world, across.first);
        result.by_point[row][1] = siftcu_dot(in_world, across.second);
        result.by_point[row][SIFTCU_INVERSE_DEPTH_TERM] =
            siftcu_dot(in_world, siftcu_minus(point->origin, pose->centre));
    }
    return result;
}

#define SIFTCU_UNSEEN_ERROR 1e4 /* in pixels: what counts for a point that the camera cannot see */

SIFTCU_MATH double siftcu_squared_error(const siftcu_reprojection *seen)
{
    return seen->is_visible ? seen->error[0] * seen->error[0] + seen->error[1] * seen->error[1]
                            : SIFTCU_UNSEEN_ERROR * SIFTCU_UNSEEN_ERROR;
}

/* In pixels. */
SIFTCU_MATH double siftcu_reprojection_error(const siftcu_optics *optics, const siftcu_camera_pose *pose,
                                             const siftcu_ray_point *point, siftcu_measurement measured)
{
    const siftcu_reprojection seen = siftcu_reproject(optics, pose, point, measured);
    return sqrt(siftcu_squared_error(&seen));
}

SIFTCU_MATH void siftcu_step_pose(siftcu_camera_pose *pose, const double *step)
{
    const double *shift = step + SIFTCU_SHIFT;
    pose->rotation = siftcu_multiply_3x3(pose->rotation, siftcu_cayley_rotation(step + SIFTCU_TURN));
    pose->centre = siftcu_along(pose->centre, (siftcu_vec3){shift[0], shift[1], shift[2]}, 1);
    pose->zoom *= exp(step[SIFTCU_ZOOM]);
}

SIFTCU_MATH void siftcu_step_optics(siftcu_optics *optics, const double *step)
{
    siftcu_lens *lens = &optics->lens;
    lens->fx *= exp(step[SIFTCU_FOCAL]);
    lens->fy *= exp(step[SIFTCU_FOCAL]);
    lens->cx += step[SIFTCU_CX];
    lens->cy += step[SIFTCU_CY];
    lens->distortion[0] += step[SIFTCU_K1];
    lens->distortion[1] += step[SIFTCU_K2];
    optics->readout.x += step[SIFTCU_READOUT_X];
    optics->readout.y += step[SIFTCU_READOUT_Y];
}

SIFTCU_MATH void siftcu_step_point(siftcu_ray_point *point, const double *step)
{
    const siftcu_tangents across = siftcu_tangents_of(point->direction);
    const siftcu_vec3 ray = siftcu_along(siftcu_along(point->direction, across.first, step[0]), across.second, step[1]);
    const double factor = 1 / siftcu_length(ray);
    point->direction = siftcu_scaled(ray, factor);
    point->inverse_depth = factor * (point->inverse_depth + step[SIFTCU_INVERSE_DEPTH_TERM]);
}

#endif
