#include "core/solving/camera_model.h"

#include "core/solving/optics.h"

/* The most that a richer camera may leave of the cost, and that a plainer one may make of it. */
#define GLOBAL_SHUTTER_COST 1.03
#define ZOOM_COST 0.93
#define PINHOLE_COST 1.03
#define CROPPED_COST 0.9
#define PLAIN_COST 1.15 /* of a lens whose focal length is open, and whose other terms are then likely to be noise */

/* Where the errors are more than noise, a zoom for each view takes up some of whatever causes them. A true one takes
 * most. */
#define MISFIT_ZOOM_COST 0.8

/* A principal point that the points have drawn so many deviations from the centre is tried with that prior widened. */
#define STRAINED_CENTRE 3.0
#define CROPPED_LOOSENESS 20.0

#define PROMISING_SHARE 0.33 /* of what a change must gain, that its first step must show */

/* A path takes up most of a zoom as a step forwards, and gives it back slowly. */
#define ZOOM_STEPS 40
#define ZOOM_TRIAL_TOLERANCE 1e-3
#define ZOOM_TOLERANCE 1e-4

#define UNTOLD_SHARE 0.3 /* of its prior deviation: a focal length that keeps more is left as it was assumed */

#define LEAST_ZOOM 1.04    /* between a shot's ends. Focusing changes a lens by less */
#define WIDEST_PINHOLE 1.1 /* in radians, to the corner */

enum { FEW_CAMERAS = 16 };

/* One camera that few points hold may stray by any amount, so a long path's zoom counts only if two in a row have it.
 */
static double zoom_range(const siftcu_bundle *bundle)
{
    double least = INFINITY, most = 0, last = 1;
    for (const siftcu_bundle_camera *camera = bundle->cameras + 1; camera < bundle->cameras + bundle->camera_count;
         camera++) {
        const double zoom = camera->free ? camera->pose.zoom : last;
        least = fmin(least, bundle->camera_count > FEW_CAMERAS ? fmax(zoom, last) : fmin(zoom, 1));
        most = fmax(most, bundle->camera_count > FEW_CAMERAS ? fmin(zoom, last) : fmax(zoom, 1));
        last = zoom;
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
    SIFTCU_TRY(siftcu_adjust_bundle(bundle, 1, SIFTCU_ROUGH_TOLERANCE, err));
    const double gain = 1 - bundle->cost / cost, needed = 1 - share;
    if (needed > 0 ? gain > PROMISING_SHARE * needed : gain < needed && gain > needed / PROMISING_SHARE)
        SIFTCU_TRY(siftcu_adjust_bundle(bundle, SIFTCU_FINAL_STEPS,
                                        change == free_zoom ? ZOOM_TRIAL_TOLERANCE : SIFTCU_ROUGH_TOLERANCE, err));
    const bool is_idle_zoom = change == free_zoom && zoom_range(bundle) < LEAST_ZOOM;
    return bundle->cost < share * cost && !is_idle_zoom ? SIFTCU_OK : siftcu_bundle_copy(bundle, &map->trial, err);
}

siftcu_status siftcu_choose_camera_model(siftcu_map *map, siftcu_world *world, siftcu_error *err)
{
    siftcu_bundle *bundle = &map->bundle;
    if (world->free_optics &&
        hypot(siftcu_optics_departure(bundle, SIFTCU_CX), siftcu_optics_departure(bundle, SIFTCU_CY)) >
            STRAINED_CENTRE * SIFTCU_OVERCONFIDENCE)
        SIFTCU_TRY(try_change(map, loosen_centre, CROPPED_COST, err));
    if (!(world->free_pose & SIFTCU_FREE_ZOOM))
        SIFTCU_TRY(try_change(map, free_zoom, siftcu_exceeds_noise(bundle) ? MISFIT_ZOOM_COST : ZOOM_COST, err));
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
    world->free_pose = (world->free_pose & ~SIFTCU_FREE_ZOOM) | (zoom_range(bundle) > 1 ? SIFTCU_FREE_ZOOM : 0);
    return SIFTCU_OK;
}
