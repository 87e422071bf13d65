#include "core/solving/refinement.h"

#include "core/solving/optics.h"
#include "core/solving/resection.h"
#include "core/solving/triangulation.h"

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
    const bool is_in_doubt = share < 1 ? bundle->cost < (1 + share) / 2 * cost
                                       : bundle->cost > share * cost && bundle->cost < (2 * share - 1) * cost;
    if (is_in_doubt)
        SIFTCU_TRY(siftcu_adjust_bundle(bundle, STEPS, ROUGH_TOLERANCE, err));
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
    SIFTCU_TRY(try_change(map, fix_readout, GLOBAL_SHUTTER_COST, err));
    if (SIFTCU_OVERCONFIDENCE * bundle->deviations[SIFTCU_FOCAL] > SIFTCU_MEASURED_FOCAL)
        SIFTCU_TRY(try_change(map, make_plain, PLAIN_COST, err));
    const siftcu_lens *lens = &bundle->optics.lens;
    if (world->free_optics && lens->projection == SIFTCU_PROJECTION_FISHEYE &&
        siftcu_corner_angle(lens) < WIDEST_PINHOLE)
        SIFTCU_TRY(try_change(map, make_pinhole, PINHOLE_COST, err));
    if (zoom_range(bundle) < LEAST_ZOOM)
        fix_zoom(bundle);
    return SIFTCU_OK;
}

siftcu_status siftcu_refine_world(siftcu_map *map, siftcu_world *world, siftcu_error *err)
{
    siftcu_bundle *bundle = &map->bundle;
    SIFTCU_TRY(siftcu_map_bundle_world(map, world, 0, POINTS_PER_VIEW, err));
    bundle->free = world->free_optics | SIFTCU_FREE_READOUT;
    SIFTCU_TRY(siftcu_adjust_bundle(bundle, STEPS, ROUGH_TOLERANCE, err));
    SIFTCU_TRY(choose_camera(map, world, err));
    for (int i = 0; i < bundle->point_count; i++)
        siftcu_drop_outliers(bundle, &bundle->points[i], INFINITY);
    SIFTCU_TRY(siftcu_adjust_bundle(bundle, STEPS, TOLERANCE, err));
    siftcu_map_end_bundle(map, world);
    world->focal_deviation = SIFTCU_OVERCONFIDENCE * bundle->deviations[SIFTCU_FOCAL];
    world->free_pose = (world->free_pose & ~SIFTCU_FREE_ZOOM) | (zoom_range(bundle) > 1 ? SIFTCU_FREE_ZOOM : 0);
    return SIFTCU_OK;
}
