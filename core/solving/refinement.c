#include "core/solving/refinement.h"

#include "core/solving/camera_model.h"
#include "core/solving/optics.h"
#include "core/solving/resection.h"
#include "core/solving/triangulation.h"

#include <stdlib.h>

/* A long world has fewer points to a view, since the lens has plenty in all and a pose needs few. */
enum { ALL_MARKS = 70000, LEAST_POINTS_PER_VIEW = 175, MOST_POINTS_PER_VIEW = 350 };
#define TOLERANCE 1e-3

#define LEAST_INLIER_SHARE 0.7 /* of a point's observations */

#define FIRM_LINK 20 /* the points that must span a view */

double siftcu_drop_outliers(siftcu_bundle *bundle, siftcu_bundle_point *point, double most)
{
    double sum = 0;
    int end = point->first;
    for (int i = point->first; i < point->end; i++) {
        const double error = siftcu_observation_error(bundle, point, i);
        if (error <= most && error < siftcu_outlier_error(&bundle->optics.lens, bundle->observations[i].measured)) {
            bundle->observations[end++] = bundle->observations[i];
            sum += error;
        }
    }
    const int kept = end - point->first;
    point->end = kept >= 2 && kept >= LEAST_INLIER_SHARE * (point->end - point->first) ? end : point->first;
    return sum / siftcu_max(kept, 1);
}

static void judge_points(const void *argument, siftcu_task task)
{
    siftcu_map *map = (siftcu_map *)argument;
    for (siftcu_bundle_point *point = map->bundle.points + task.first; point < map->bundle.points + task.end; point++) {
        siftcu_map_point *placed = siftcu_bundled_point(map, point);
        point->at = placed->at;
        placed->error = (float)siftcu_drop_outliers(&map->bundle, point, INFINITY);
        if (point->end == point->first)
            placed->world = SIFTCU_NO_WORLD;
    }
}

siftcu_status siftcu_place_all_points(siftcu_map *map, siftcu_world *world, siftcu_error *err)
{
    SIFTCU_TRY(siftcu_map_bundle_world(map, world, 0, INT32_MAX, err));
    siftcu_refine_points(&map->bundle, false);
    siftcu_map_end_bundle(map, world);
    siftcu_share_out(&map->bundle, judge_points, map, map->bundle.point_count);
    return SIFTCU_OK;
}

/* Only a point that is seen before a view and after it carries the scale across. */
static siftcu_status find_weak_link(const siftcu_map *map, siftcu_world *world, siftcu_error *err)
{
    const siftcu_bundle *bundle = &map->bundle;
    int *changes; /* in the number of those, from one camera to the next */
    SIFTCU_TRY(siftcu_calloc(&changes, bundle->camera_count + 1, sizeof *changes, err));
    for (const siftcu_bundle_point *point = bundle->points; point < bundle->points + bundle->point_count; point++) {
        if (point->end - point->first < 3)
            continue;
        changes[bundle->observations[point->first].camera + 1]++;
        changes[bundle->observations[point->end - 1].camera]--;
    }
    world->weak_frame = -1;
    for (int camera = 1, across = 0, fewest = FIRM_LINK; siftcu_may_move(world) && camera < bundle->camera_count - 1;
         camera++) {
        across += changes[camera];
        if (across < fewest && bundle->cameras[camera].free) {
            fewest = across;
            world->weak_frame = siftcu_map_view(map, map->bundled_view + camera)->frame;
        }
    }
    free(changes);
    return SIFTCU_OK;
}

siftcu_status siftcu_refine_world(siftcu_map *map, siftcu_world *world, siftcu_error *err)
{
    siftcu_bundle *bundle = &map->bundle;
    const int per_view = siftcu_clamp(ALL_MARKS / world->view_count, LEAST_POINTS_PER_VIEW, MOST_POINTS_PER_VIEW);
    SIFTCU_TRY(siftcu_map_bundle_world(map, world, 0, per_view, err));
    bundle->free = world->free_optics | SIFTCU_FREE_READOUT;
    SIFTCU_TRY(siftcu_adjust_bundle(bundle, SIFTCU_FINAL_STEPS, SIFTCU_ROUGH_TOLERANCE, err));
    SIFTCU_TRY(siftcu_choose_camera_model(map, world, err));
    world->exceeds_noise = siftcu_exceeds_noise(bundle);
    int inliers = 0;
    for (siftcu_bundle_point *point = bundle->points; point < bundle->points + bundle->point_count; point++) {
        siftcu_drop_outliers(bundle, point, INFINITY);
        inliers += point->end - point->first;
    }
    world->outlier_share = 1 - (double)inliers / siftcu_max(bundle->observation_count, 1);
    SIFTCU_TRY(find_weak_link(map, world, err));
    SIFTCU_TRY(siftcu_adjust_bundle(bundle, SIFTCU_FINAL_STEPS, TOLERANCE, err));
    siftcu_map_end_bundle(map, world);
    const double *deviations = bundle->free & SIFTCU_FREE_FOCAL ? bundle->deviations : bundle->prior.deviations;
    world->focal_deviation = world->free_optics ? SIFTCU_OVERCONFIDENCE * deviations[SIFTCU_FOCAL] : 0;
    return SIFTCU_OK;
}
