#include "core/solving/two_views.h"

#include "core/geometry/median.h"
#include "core/geometry/solvers/five_point.h"
#include "core/solving/resection.h"
#include "core/solving/sampling.h"
#include "core/solving/triangulation.h"

enum { MAX_PAIRS = 160, LEAST_PAIRS = 12 };

#define THRESHOLD_SHARE 0.5 /* of an outlier's angle, since only what lies across the epipolar line shows */

typedef struct ray_pairs {
    int count;
    siftcu_vec3 first[MAX_PAIRS], second[MAX_PAIRS];
} ray_pairs;

static int solve_any_motion(const void *data, const int *sample, siftcu_solution *solutions)
{
    const ray_pairs *all = data;
    siftcu_vec3 first[5], second[5];
    for (int i = 0; i < 5; i++) {
        first[i] = all->first[sample[i]];
        second[i] = all->second[sample[i]];
    }
    siftcu_rigid motions[SIFTCU_MAX_SOLUTIONS];
    return siftcu_pack_motions(solutions, motions, siftcu_solve_five_point(first, second, motions));
}

/* Without a turn, the step lies in the plane of each pair of rays. */
static int solve_step_alone(const void *data, const int *sample, siftcu_solution *solutions)
{
    const ray_pairs *all = data;
    const siftcu_vec3 step = siftcu_unit(siftcu_cross(siftcu_cross(all->first[sample[0]], all->second[sample[0]]),
                                                      siftcu_cross(all->first[sample[1]], all->second[sample[1]])));
    const siftcu_rigid motions[] = {{SIFTCU_MAT3_IDENTITY, step}, {SIFTCU_MAT3_IDENTITY, {-step.x, -step.y, -step.z}}};
    return siftcu_pack_motions(solutions, motions, isfinite(step.x) ? 2 : 0);
}

typedef struct pair_fit {
    double squared_angle; /* from the epipolar plane or, for a point that would be behind, from infinity */
    double inverse_depth;
} pair_fit;

static pair_fit fit_pair(const ray_pairs *all, const siftcu_rigid *motion, int index)
{
    const siftcu_vec3 turned = siftcu_rotate(&motion->rotation, all->first[index]), seen = all->second[index];
    const siftcu_vec3 miss = siftcu_cross(seen, turned), slope = siftcu_cross(seen, motion->translation);
    const double inverse_depth = fmax(-siftcu_dot(slope, miss) / siftcu_dot(slope, slope), 0);
    const siftcu_vec3 left = siftcu_along(miss, slope, inverse_depth);
    return (pair_fit){siftcu_dot(left, left), inverse_depth};
}

static float squared_angle(const void *data, const siftcu_hypothesis *hypothesis, int index)
{
    const siftcu_rigid motion = siftcu_unpack_motion(hypothesis);
    return (float)fit_pair(data, &motion, index).squared_angle;
}

static int count_shared(const siftcu_bundle *bundle, int first, int second)
{
    int count = 0;
    for (const siftcu_bundle_point *point = bundle->points; point < bundle->points + bundle->point_count; point++)
        count +=
            siftcu_find_observation(bundle, point, second) >= 0 && siftcu_find_observation(bundle, point, first) >= 0;
    return count;
}

static siftcu_vec3 bearing_of(const siftcu_bundle *bundle, int index)
{
    const siftcu_bundle_observation *observation = &bundle->observations[index];
    return siftcu_bearing(&bundle->optics, bundle->cameras[observation->camera].pose.zoom, observation->measured);
}

/* Gives their mean expected inverse depth. */
static double pair_rays(ray_pairs *all, const siftcu_bundle *bundle, int first, int second)
{
    const int shared = count_shared(bundle, first, second), wanted = siftcu_min(shared, MAX_PAIRS);
    double expected = 0;
    all->count = 0;
    int passed = 0;
    for (const siftcu_bundle_point *point = bundle->points; passed < shared; point++) {
        const int from = siftcu_find_observation(bundle, point, first),
                  to = siftcu_find_observation(bundle, point, second);
        if (from < 0 || to < 0 || ++passed * wanted / shared == all->count)
            continue;
        all->first[all->count] = bearing_of(bundle, from);
        all->second[all->count++] = bearing_of(bundle, to);
        expected += point->expected;
    }
    return expected / siftcu_max(all->count, 1);
}

static bool pose_second(siftcu_bundle *bundle, int first, int second, bool may_turn)
{
    ray_pairs all;
    const double expected = pair_rays(&all, bundle, first, second),
                 threshold = THRESHOLD_SHARE * siftcu_outlier_angle(&bundle->optics.lens);
    const siftcu_estimator any_motion = {5, SIFTCU_RIGID_PARAMETERS, solve_any_motion, squared_angle, NULL, NULL};
    const siftcu_estimator step_alone = {2, SIFTCU_RIGID_PARAMETERS, solve_step_alone, squared_angle, NULL, NULL};
    const siftcu_estimator estimator = may_turn ? any_motion : step_alone;
    siftcu_rigid motion;
    if (all.count < LEAST_PAIRS || !siftcu_sample_motion(&motion, estimator, &all, all.count, threshold))
        return false;
    double inverse_depths[MAX_PAIRS] = {0};
    int inliers = 0;
    for (int i = 0; i < all.count; i++) {
        const pair_fit fit = fit_pair(&all, &motion, i);
        if (fit.squared_angle < threshold * threshold && fit.inverse_depth > 0)
            inverse_depths[inliers++] = fit.inverse_depth;
    }
    const siftcu_camera_pose *from = &bundle->cameras[first].pose;
    siftcu_camera_pose *to = &bundle->cameras[second].pose;
    to->rotation = siftcu_multiply_3x3(from->rotation, siftcu_transpose_3x3(motion.rotation));
    to->centre = siftcu_along(from->centre, siftcu_rotate(&to->rotation, motion.translation),
                              -siftcu_median(inverse_depths, inliers) / expected);
    return inliers >= LEAST_PAIRS;
}

/* A point that lacks either view is left at its expected depth, where it does little harm. */
static void triangulate_between(siftcu_bundle *bundle, int first, int second)
{
    for (siftcu_bundle_point *point = bundle->points; point < bundle->points + bundle->point_count; point++) {
        const int from = siftcu_find_observation(bundle, point, first),
                  to = siftcu_find_observation(bundle, point, second);
        if (from >= 0 || to >= 0)
            siftcu_triangulate(bundle, point, from < 0 ? to : from, to < 0 ? from : to);
        else
            point->variance = point->deviation * point->deviation;
    }
}

bool siftcu_start_from_two_views(siftcu_bundle *bundle, bool may_turn)
{
    const int last = bundle->camera_count - 1, seen = count_shared(bundle, last, last);
    int first = 0;
    while (first < last - 1 && 2 * count_shared(bundle, first, last) < seen)
        first++;
    if (!pose_second(bundle, first, last, may_turn))
        return false;
    triangulate_between(bundle, first, last);
    for (int camera = 0; camera < last; camera++) {
        if (camera == first || !bundle->cameras[camera].free)
            continue;
        siftcu_resection resection;
        siftcu_correspond_in_bundle(&resection, bundle, camera);
        siftcu_refine_pose(&resection, &bundle->cameras[camera].pose);
    }
    for (siftcu_bundle_point *point = bundle->points; point < bundle->points + bundle->point_count; point++)
        siftcu_triangulate(bundle, point, point->first, point->end - 1);
    return true;
}
