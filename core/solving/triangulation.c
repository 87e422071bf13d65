#include "core/solving/triangulation.h"

#include "core/geometry/algebra.h"
#include "core/vector.h"

enum { MAX_STEPS = 6 };

#define CONVERGED_GAIN 0.1 /* in variances */

void siftcu_triangulate(const siftcu_bundle *bundle, siftcu_bundle_point *point, int from, int to)
{
    const siftcu_bundle_observation *first = &bundle->observations[from], *second = &bundle->observations[to];
    const siftcu_camera_pose *origin = &bundle->cameras[first->camera].pose,
                             *other = &bundle->cameras[second->camera].pose;
    const siftcu_vec3 direction =
        siftcu_rotate(&origin->rotation, siftcu_bearing(&bundle->optics, origin->zoom, first->measured));
    double information = 1 / (point->deviation * point->deviation), sum = information * point->expected;
    if (from != to) {
        const siftcu_vec3 seen =
            siftcu_rotate(&other->rotation, siftcu_bearing(&bundle->optics, other->zoom, second->measured));
        const siftcu_vec3 miss = siftcu_cross(seen, direction),
                          slope = siftcu_cross(seen, siftcu_minus(origin->centre, other->centre));
        const double weight = pow(second->measured.weight * bundle->optics.lens.fy, 2);
        information += weight * siftcu_dot(slope, slope);
        sum -= weight * siftcu_dot(slope, miss);
    }
    point->at = (siftcu_ray_point){origin->centre, direction, fmax(sum / information, 0)};
    point->variance = 1 / information;
}

/* Gives what the step gains. */
SIFTCU_INLINE double step_point(const siftcu_bundle *bundle, siftcu_bundle_point *point, double scale)
{
    enum { ENTRIES = SIFTCU_TRIANGLE(SIFTCU_POINT_TERMS) };
    const siftcu_depth_prior prior = siftcu_depth_prior_of(point);
    double squares[ENTRIES] = {SIFTCU_LEAST_INFORMATION, 0, SIFTCU_LEAST_INFORMATION, 0, 0, prior.information};
    double downhill[SIFTCU_POINT_TERMS] = {0, 0, prior.downhill};
    for (int i = point->first; i < point->end; i++) {
        const siftcu_bundle_observation observation = bundle->observations[i];
        const siftcu_reprojection seen = siftcu_reproject(&bundle->optics, &bundle->cameras[observation.camera].pose,
                                                          &point->at, observation.measured);
        double weight = observation.measured.weight * observation.measured.weight;
        weight *= siftcu_cauchy_weight(weight * siftcu_squared_error(&seen), scale);
        for (int row = 0; seen.is_visible && row < 2; row++) {
            siftcu_add_square(squares, SIFTCU_POINT_TERMS, seen.by_point[row], weight);
            for (int k = 0; k < SIFTCU_POINT_TERMS; k++)
                downhill[k] -= weight * seen.by_point[row][k] * seen.error[row];
        }
    }
    double step[] = {downhill[0], downhill[1], downhill[2]};
    siftcu_factorise(squares, SIFTCU_POINT_TERMS);
    siftcu_solve(squares, SIFTCU_POINT_TERMS, step);
    siftcu_step_point(&point->at, step);
    point->variance = squares[ENTRIES - 1];
    return step[0] * downhill[0] + step[1] * downhill[1] + step[2] * downhill[2];
}

typedef struct refinement {
    const siftcu_bundle *bundle;
    bool is_for_new_points;
} refinement;

SIFTCU_CLONED static void refine_points(const void *argument, siftcu_task task)
{
    const refinement *job = argument;
    for (siftcu_bundle_point *point = job->bundle->points + task.first; point < job->bundle->points + task.end;
         point++) {
        if (!point->is_placed)
            siftcu_triangulate(job->bundle, point, point->first, point->end - 1);
        if (!point->is_placed || !job->is_for_new_points)
            for (int n = 0; n < MAX_STEPS && step_point(job->bundle, point, SIFTCU_CAUCHY_SCALE) > CONVERGED_GAIN; n++)
                continue;
        point->is_placed = true;
        point->expected = fmax(point->at.inverse_depth, 0);
    }
}

void siftcu_refine_points(siftcu_bundle *bundle, bool only_new_ones)
{
    siftcu_share_out(bundle, refine_points, &(refinement){bundle, only_new_ones}, bundle->point_count);
}

SIFTCU_CLONED static void nudge_points(const void *argument, siftcu_task task)
{
    const siftcu_bundle *bundle = argument;
    for (int i = task.first; i < task.end; i++)
        step_point(bundle, &bundle->points[i], SIFTCU_CAUCHY_SCALE);
}

void siftcu_nudge_points(siftcu_bundle *bundle)
{
    siftcu_share_out(bundle, nudge_points, bundle, bundle->point_count);
}
