#include "core/solving/resection.h"

#include "core/geometry/algebra.h"
#include "core/geometry/median.h"
#include "core/geometry/solvers/three_point.h"
#include "core/solving/sampling.h"

enum { MAX_STEPS = 15, LEAST_INLIERS = 6 };

#define CONVERGED_GAIN 2.0 /* in variances, of the whole cost: the step was within the pose's own error */

/* Shares of the points that are inliers. Below the first the guess may have been too poor. */
#define AMPLE_SHARE 0.6
#define LEAST_SHARE 0.25

void siftcu_correspond(siftcu_resection *resection, const siftcu_map *map, const siftcu_world *world,
                       const siftcu_view *view)
{
    resection->optics = &world->optics;
    resection->free = world->free_pose;
    int count = 0, stride = 1, placed = 0;
    for (const siftcu_mark *mark = view->marks; mark < view->marks + view->count; mark++) {
        const siftcu_map_point *point = mark->is_foreground ? NULL : siftcu_placed_point(map, mark, world->id);
        if (!point || placed++ % stride)
            continue;
        if (count == SIFTCU_MAX_CORRESPONDENCES) {
            count /= 2;
            stride *= 2;
            for (int i = 0; i < count; i++)
                resection->pairs[i] = resection->pairs[2L * i];
        }
        resection->pairs[count++] = (siftcu_correspondence){point->at, point->variance, mark->measured, false};
    }
    resection->count = count;
}

void siftcu_correspond_in_bundle(siftcu_resection *resection, const siftcu_bundle *bundle, int camera)
{
    resection->optics = &bundle->optics;
    resection->free = bundle->cameras[camera].free;
    resection->count = 0;
    for (const siftcu_bundle_point *point = bundle->points; point < bundle->points + bundle->point_count; point++) {
        const int index = siftcu_find_observation(bundle, point, camera);
        if (index >= 0 && resection->count < SIFTCU_MAX_CORRESPONDENCES)
            resection->pairs[resection->count++] =
                (siftcu_correspondence){point->at, (float)point->variance, bundle->observations[index].measured, false};
    }
}

/* A correspondence's two rows, in standard deviations. The last entry of each is its error. */
typedef struct whitened {
    double rows[2][SIFTCU_PADDED_TERMS];
    double squared;
} whitened;

enum { ERROR = SIFTCU_TERMS };

SIFTCU_INLINE void whiten(whitened *out, const siftcu_optics *optics, const siftcu_camera_pose *pose,
                          const siftcu_correspondence *pair)
{
    siftcu_reprojection seen = siftcu_reproject(optics, pose, &pair->point, pair->measured);
    if (!seen.is_visible) {
        *out = (whitened){.squared = SIFTCU_UNSEEN_ERROR * SIFTCU_UNSEEN_ERROR};
        return;
    }
    const double weight = pair->measured.weight, x = seen.by_point[0][SIFTCU_INVERSE_DEPTH_TERM],
                 y = seen.by_point[1][SIFTCU_INVERSE_DEPTH_TERM], doubt = pair->variance * weight * weight;
    const double stretch = sqrt(1 + doubt * (x * x + y * y)), shrink = doubt / (stretch * (1 + stretch));
    seen.by_pose[0][ERROR] = seen.error[0];
    seen.by_pose[1][ERROR] = seen.error[1];
    SIFTCU_UNROLL
    for (int k = 0; k < SIFTCU_PADDED_TERMS; k++) {
        const double along = shrink * (x * seen.by_pose[0][k] + y * seen.by_pose[1][k]);
        out->rows[0][k] = weight * (seen.by_pose[0][k] - x * along);
        out->rows[1][k] = weight * (seen.by_pose[1][k] - y * along);
    }
    out->squared = out->rows[0][ERROR] * out->rows[0][ERROR] + out->rows[1][ERROR] * out->rows[1][ERROR];
}

/* Gives what the step gains. */
SIFTCU_INLINE double solve_step(double *step, const whitened *terms, int count, double scale, unsigned free)
{
    double sums[SIFTCU_TERMS][SIFTCU_PADDED_TERMS] = {{0}};
    for (const whitened *term = terms; term < terms + count; term++) {
        const double trust = siftcu_cauchy_weight(term->squared, scale);
        SIFTCU_UNROLL
        for (int row = 0; row < SIFTCU_TERMS; row++) {
            const double x = trust * term->rows[0][row], y = trust * term->rows[1][row];
#pragma omp simd
            for (int k = 0; k < SIFTCU_PADDED_TERMS; k++)
                sums[row][k] += x * term->rows[0][k] + y * term->rows[1][k];
        }
    }
    double squares[SIFTCU_TRIANGLE(SIFTCU_TERMS)], gain = 0;
    for (int row = 0; row < SIFTCU_TERMS; row++) {
        step[row] = free >> row & 1 ? -sums[row][ERROR] : 0;
        for (int k = 0; k <= row; k++)
            squares[SIFTCU_TRIANGLE(row) + k] = free >> row & free >> k & 1 ? sums[row][k] : 0;
        squares[SIFTCU_TRIANGLE(row) + row] += SIFTCU_LEAST_INFORMATION;
    }
    siftcu_factorise(squares, SIFTCU_TERMS);
    siftcu_solve(squares, SIFTCU_TERMS, step);
    for (int row = 0; row < SIFTCU_TERMS; row++)
        gain -= step[row] * sums[row][ERROR];
    return gain;
}

static void count_inliers(siftcu_resection *resection, const whitened *terms, int count)
{
    resection->inliers = 0;
    resection->error = 0;
    for (int i = 0; i < count; i++) {
        siftcu_correspondence *pair = &resection->pairs[i];
        const double error = sqrt(terms[i].squared) / pair->measured.weight;
        pair->is_inlier = error < siftcu_outlier_error(&resection->optics->lens, pair->measured);
        resection->inliers += pair->is_inlier;
        resection->error += pair->is_inlier ? error : 0;
    }
    resection->error /= siftcu_max(resection->inliers, 1);
}

void siftcu_judge_pose(siftcu_resection *resection, const siftcu_camera_pose *pose)
{
    whitened terms[SIFTCU_MAX_CORRESPONDENCES];
    const int count = resection->count;
    for (int i = 0; i < count; i++)
        whiten(&terms[i], resection->optics, pose, &resection->pairs[i]);
    count_inliers(resection, terms, count);
}

/* If the pose is close, the loss is narrow from the start, since most points may be outliers. */
SIFTCU_CLONED static void refine(siftcu_resection *resection, siftcu_camera_pose *pose, bool is_close)
{
    whitened terms[SIFTCU_MAX_CORRESPONDENCES];
    const int count = resection->count;
    for (int n = 0; n < MAX_STEPS; n++) {
        double squares[SIFTCU_MAX_CORRESPONDENCES], step[SIFTCU_TERMS];
        for (int i = 0; i < count; i++) {
            whiten(&terms[i], resection->optics, pose, &resection->pairs[i]);
            squares[i] = terms[i].squared;
        }
        const double typical = is_close ? 0 : sqrt(siftcu_median(squares, count));
        const double gain = solve_step(step, terms, count, fmax(typical, SIFTCU_CAUCHY_SCALE), resection->free);
        if (isfinite(gain))
            siftcu_step_pose(pose, step);
        if (!(gain > CONVERGED_GAIN))
            break;
    }
    count_inliers(resection, terms, count);
}

void siftcu_refine_pose(siftcu_resection *resection, siftcu_camera_pose *pose)
{
    refine(resection, pose, false);
}

typedef struct sightlines {
    siftcu_vec3 rays[SIFTCU_MAX_CORRESPONDENCES], points[SIFTCU_MAX_CORRESPONDENCES];
} sightlines;

static int solve_sample(const void *data, const int *sample, siftcu_solution *solutions)
{
    const sightlines *all = data;
    const siftcu_vec3 rays[] = {all->rays[sample[0]], all->rays[sample[1]], all->rays[sample[2]]},
                      points[] = {all->points[sample[0]], all->points[sample[1]], all->points[sample[2]]};
    siftcu_rigid poses[4];
    return siftcu_pack_motions(solutions, poses, siftcu_solve_three_point(rays, points, poses));
}

static float squared_angle(const void *data, const siftcu_hypothesis *hypothesis, int index)
{
    const sightlines *all = data;
    const siftcu_rigid pose = siftcu_unpack_motion(hypothesis);
    const siftcu_vec3 seen = siftcu_along(siftcu_rotate(&pose.rotation, all->points[index]), pose.translation, 1);
    return (float)(2 - 2 * siftcu_dot(siftcu_unit(seen), all->rays[index]));
}

/* Points are taken from one of their origins, to suit single precision. One that may be at infinity is left out. */
void siftcu_find_pose(siftcu_resection *resection, siftcu_camera_pose *pose)
{
    sightlines all;
    int count = 0;
    const siftcu_vec3 origin = resection->count ? resection->pairs[0].point.origin : pose->centre;
    for (const siftcu_correspondence *pair = resection->pairs; pair < resection->pairs + resection->count; pair++) {
        if (!(pair->point.inverse_depth > 0))
            continue;
        all.rays[count] = siftcu_bearing(resection->optics, pose->zoom, pair->measured);
        all.points[count++] = siftcu_minus(siftcu_position_of(&pair->point), origin);
    }
    const siftcu_lens *lens = &resection->optics->lens;
    const siftcu_estimator estimator = {3, SIFTCU_RIGID_PARAMETERS, solve_sample, squared_angle, NULL, NULL};
    siftcu_rigid found;
    resection->inliers = 0;
    if (!siftcu_sample_motion(&found, estimator, &all, count, siftcu_outlier_angle(lens)))
        return;
    pose->rotation = siftcu_transpose_3x3(found.rotation);
    if (resection->free & SIFTCU_FREE_SHIFT)
        pose->centre = siftcu_minus(origin, siftcu_rotate_back(&found.rotation, found.translation));
    refine(resection, pose, true);
}

bool siftcu_resect(siftcu_resection *resection, siftcu_camera_pose *pose)
{
    if (resection->count < LEAST_INLIERS)
        return false;
    siftcu_camera_pose afresh = *pose;
    siftcu_refine_pose(resection, pose);
    const int inliers = resection->inliers;
    if (inliers < AMPLE_SHARE * resection->count) {
        siftcu_find_pose(resection, &afresh);
        if (resection->inliers > inliers)
            *pose = afresh;
        else
            refine(resection, pose, true);
    }
    return resection->inliers >= LEAST_INLIERS && resection->inliers >= LEAST_SHARE * resection->count;
}
