#include "core/solving/refinement.h"

#include "core/solving/optics.h"
#include "core/solving/resection.h"
#include "core/solving/triangulation.h"

#include <stdlib.h>

#define POINTS_PER_VIEW 350
#define STEPS 12
#define ROUGH_TOLERANCE 5e-3
#define TOLERANCE 1e-3

#define LEAST_INLIER_SHARE 0.7

/* The most that a richer camera may leave of the cost, and that a plainer one may make of it. */
#define GLOBAL_SHUTTER_COST 1.03
#define ZOOM_COST 0.93
#define PINHOLE_COST 1.03
#define CROPPED_COST 0.9
#define PLAIN_COST 1.15 /* of a lens whose focal length is open, and whose other terms are then likely to be noise */

/* A principal point that the points have drawn so many deviations from the centre is tried with that prior widened. */
#define STRAINED_CENTRE 3.0
#define CROPPED_LOOSENESS 20.0

#define PROMISING_SHARE 0.33 /* of what a change must gain, that its first step must show */

/* A path takes up most of a zoom as a step forwards, and gives it back slowly. */
#define ZOOM_STEPS 40
#define ZOOM_TOLERANCE 1e-4

#define UNTOLD_SHARE 0.3 /* of its prior deviation: a focal length that keeps more is left as it was assumed */

#define FIRM_LINK 20 /* the points that must span a view */

#define LEAST_ZOOM 1.04    /* between a shot's ends. Focusing changes a lens by less */
#define WIDEST_PINHOLE 1.1 /* in radians, to the corner */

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

static double zoom_range(const siftcu_bundle *bundle)
{
    double least = 1, most = 1;
    for (int i = 0; i < bundle->camera_count; i++) {
        least = fmin(least, bundle->cameras[i].free ? bundle->cameras[i].pose.zoom : 1);
        most = fmax(most, bundle->cameras[i].free ? bundle->cameras[i].pose.zoom : 1);
    }
    return most / least;
}

static void fix_readout(siftcu_bundle *bundle)
{
    bundle->free &= ~SIFTCU_FREE_READOUT;
    bundle->optics.readout = (siftcu_vec2){0, 0};
}

static void free_zoom(siftcu_bundle *bundle)
{
    for (int i = 0; i < bundle->camera_count; i++)
        bundle->cameras[i].free |= bundle->cameras[i].free ? SIFTCU_FREE_ZOOM : 0;
}

static void fix_zoom(siftcu_bundle *bundle)
{
    for (int i = 0; i < bundle->camera_count; i++) {
        bundle->cameras[i].free &= ~SIFTCU_FREE_ZOOM;
        bundle->cameras[i].pose.zoom = 1;
    }
}

static void make_pinhole(siftcu_bundle *bundle)
{
    siftcu_change_projection(bundle, SIFTCU_PROJECTION_PINHOLE);
}

/* As for a picture that was cropped on one side. */
static void loosen_centre(siftcu_bundle *bundle)
{
    bundle->prior.deviations[SIFTCU_CX] *= CROPPED_LOOSENESS;
    bundle->prior.deviations[SIFTCU_CY] *= CROPPED_LOOSENESS;
}

static void make_plain(siftcu_bundle *bundle)
{
    const siftcu_lens fitted = bundle->optics.lens;
    bundle->free &= ~(SIFTCU_FREE_CENTRE | SIFTCU_FREE_DISTORTION);
    bundle->optics.lens = bundle->prior.expected.lens;
    if (bundle->deviations[SIFTCU_FOCAL] > UNTOLD_SHARE * bundle->prior.deviations[SIFTCU_FOCAL]) {
        fix_readout(bundle);
        bundle->free = 0;
        return;
    }
    bundle->optics.lens.fx = fitted.fx;
    bundle->optics.lens.fy = fitted.fy;
}

/* Keeps the change if it leaves no more than that share of the cost. The first step shows most of what there is to gain
 * or lose, so only a change that it leaves in doubt is given more. */
static siftcu_status try_change(siftcu_map *map, void (*change)(siftcu_bundle *), double share, siftcu_error *err)
{
    siftcu_bundle *bundle = &map->bundle;
    const double cost = bundle->cost;
    SIFTCU_TRY(siftcu_bundle_copy(&map->trial, bundle, err));
    change(bundle);
    SIFTCU_TRY(siftcu_adjust_bundle(bundle, 1, ROUGH_TOLERANCE, err));
    const double gain = 1 - bundle->cost / cost, needed = 1 - share;
    if (needed > 0 ? gain > PROMISING_SHARE * needed : gain < needed && gain > needed / PROMISING_SHARE)
        SIFTCU_TRY(siftcu_adjust_bundle(bundle, STEPS, change == free_zoom ? TOLERANCE : ROUGH_TOLERANCE, err));
    const bool is_idle_zoom = change == free_zoom && zoom_range(bundle) < LEAST_ZOOM;
    return bundle->cost < share * cost && !is_idle_zoom ? SIFTCU_OK : siftcu_bundle_copy(bundle, &map->trial, err);
}

static siftcu_status choose_camera(siftcu_map *map, const siftcu_world *world, siftcu_error *err)
{
    siftcu_bundle *bundle = &map->bundle;
    if (world->free_optics &&
        hypot(siftcu_optics_departure(bundle, SIFTCU_CX), siftcu_optics_departure(bundle, SIFTCU_CY)) >
            STRAINED_CENTRE * SIFTCU_OVERCONFIDENCE)
        SIFTCU_TRY(try_change(map, loosen_centre, CROPPED_COST, err));
    if (!(world->free_pose & SIFTCU_FREE_ZOOM))
        SIFTCU_TRY(try_change(map, free_zoom, ZOOM_COST, err));
    if (siftcu_may_move(world) && zoom_range(bundle) > 1)
        SIFTCU_TRY(siftcu_adjust_bundle(bundle, ZOOM_STEPS, ZOOM_TOLERANCE, err));
    SIFTCU_TRY(try_change(map, fix_readout, GLOBAL_SHUTTER_COST, err));
    if (SIFTCU_OVERCONFIDENCE * bundle->deviations[SIFTCU_FOCAL] > SIFTCU_MEASURED_FOCAL)
        SIFTCU_TRY(try_change(map, make_plain, siftcu_may_move(world) ? PLAIN_COST : INFINITY, err));
    const siftcu_lens *lens = &bundle->optics.lens;
    if (world->free_optics && lens->projection == SIFTCU_PROJECTION_FISHEYE &&
        siftcu_corner_angle(lens) < WIDEST_PINHOLE)
        SIFTCU_TRY(try_change(map, make_pinhole, PINHOLE_COST, err));
    if (zoom_range(bundle) < LEAST_ZOOM)
        fix_zoom(bundle);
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
    SIFTCU_TRY(siftcu_map_bundle_world(map, world, 0, POINTS_PER_VIEW, err));
    bundle->free = world->free_optics | SIFTCU_FREE_READOUT;
    SIFTCU_TRY(siftcu_adjust_bundle(bundle, STEPS, ROUGH_TOLERANCE, err));
    SIFTCU_TRY(choose_camera(map, world, err));
    int inliers = 0;
    for (siftcu_bundle_point *point = bundle->points; point < bundle->points + bundle->point_count; point++) {
        siftcu_drop_outliers(bundle, point, INFINITY);
        inliers += point->end - point->first;
    }
    world->outlier_share = 1 - (double)inliers / siftcu_max(bundle->observation_count, 1);
    SIFTCU_TRY(find_weak_link(map, world, err));
    SIFTCU_TRY(siftcu_adjust_bundle(bundle, STEPS, TOLERANCE, err));
    siftcu_map_end_bundle(map, world);
    const double *deviations = bundle->free & SIFTCU_FREE_FOCAL ? bundle->deviations : bundle->prior.deviations;
    world->focal_deviation = world->free_optics ? SIFTCU_OVERCONFIDENCE * deviations[SIFTCU_FOCAL] : 0;
    world->free_pose = (world->free_pose & ~SIFTCU_FREE_ZOOM) | (zoom_range(bundle) > 1 ? SIFTCU_FREE_ZOOM : 0);
    return SIFTCU_OK;
}
