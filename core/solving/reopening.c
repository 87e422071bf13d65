#include "core/solving/reopening.h"

#include "core/solving/mapping.h"
#include "core/solving/optics.h"
#include "core/solving/resection.h"

#define POOR_FIT 0.85     /* the cost of an observation */
#define FOCAL_CHANGE 0.25 /* a logarithm */
#define BETTER_FIT 0.9    /* the share of that which another lens must reach */

/* In views. Fewer tell the lenses apart too little, and more take too long. Each contest needs twice the last one's. */
#define FIRST_CONTEST 6
#define LAST_CONTEST 30

enum { RETRACED_VIEWS = 6, WITNESSES = 6 }; /* the views after each, which place its points */

/* Their focal lengths are shares of the one that was expected. */
static const struct {
    siftcu_projection projection;
    double focal;
} rivals[] = {
    {SIFTCU_PROJECTION_PINHOLE, 0.6},
    {SIFTCU_PROJECTION_PINHOLE, 1.0},
    {SIFTCU_PROJECTION_PINHOLE, 2.0},
    {SIFTCU_PROJECTION_FISHEYE, 0.5},
};

static void unplace_points(siftcu_map *map, const siftcu_world *world, const siftcu_view *view)
{
    for (int i = 0; i < view->count; i++) {
        siftcu_map_point *point = siftcu_map_point_of(map, view->marks[i].track);
        if (point && siftcu_may_place(point, world)) {
            point->world = SIFTCU_NO_WORLD;
            point->failures = 0;
        }
    }
}

void siftcu_unmap_world(siftcu_map *map, const siftcu_world *world)
{
    for (int number = world->first_view; number < world->end_view; number++) {
        siftcu_view *view = siftcu_map_view(map, number);
        if (view->world != world->id)
            continue;
        view->world = SIFTCU_NO_WORLD;
        unplace_points(map, world, view);
    }
}

siftcu_status siftcu_retrace_start(siftcu_map *map, const siftcu_world *world, siftcu_error *err)
{
    if (!siftcu_may_move(world) || world->view_count < RETRACED_VIEWS + WITNESSES)
        return SIFTCU_OK;
    for (int number = world->first_view + RETRACED_VIEWS - 1; number >= world->first_view; number--) {
        siftcu_view *view = siftcu_map_view(map, number);
        if (view->world != world->id)
            continue;
        siftcu_world later = *world;
        later.end_view = number + 1 + WITNESSES;
        unplace_points(map, world, view);
        SIFTCU_TRY(siftcu_map_bundle_world(map, &later, number + 1, SIFTCU_MAX_CORRESPONDENCES, err));
        siftcu_map_end_bundle(map, &later);
        siftcu_resection resection;
        siftcu_camera_pose pose = view->pose;
        siftcu_correspond(&resection, map, world, view);
        if (siftcu_resect(&resection, &pose))
            view->pose = pose;
    }
    return SIFTCU_OK;
}

static siftcu_status map_again(siftcu_map *map, siftcu_world *world, int end, unsigned free, siftcu_error *err)
{
    siftcu_unmap_world(map, world);
    siftcu_begin_world(map, world, world->first_view, siftcu_map_view(map, world->first_view)->pose);
    for (int number = world->end_view; number < end; number++) {
        siftcu_map_view(map, number)->pose = siftcu_map_view(map, world->end_view - 1)->pose;
        SIFTCU_TRY(siftcu_extend_world(map, world, number, err));
    }
    return siftcu_calibrate_world(map, world, free, err);
}

/* From the bundle of its calibration, which has all its views. Its other points are placed again as they are needed. */
static siftcu_status restore(siftcu_map *map, siftcu_world *world, const siftcu_world *kept, siftcu_error *err)
{
    siftcu_unmap_world(map, world);
    *world = *kept;
    SIFTCU_TRY(siftcu_bundle_copy(&map->bundle, &map->incumbent, err));
    for (int camera = 0; camera < map->bundle.camera_count; camera++)
        if (camera == 0 || map->bundle.cameras[camera].free)
            siftcu_map_view(map, world->first_view + camera)->world = world->id;
    map->bundled_view = world->first_view;
    siftcu_map_end_bundle(map, world);
    return SIFTCU_OK;
}

static siftcu_status challenge(siftcu_map *map, siftcu_world *world, siftcu_optics optics, double share, unsigned free,
                               siftcu_error *err)
{
    const siftcu_world kept = *world;
    SIFTCU_TRY(siftcu_bundle_copy(&map->incumbent, &map->bundle, err));
    world->optics = optics;
    SIFTCU_TRY(map_again(map, world, kept.end_view, free, err));
    if (world->view_count >= kept.view_count &&
        siftcu_misfit_of(&map->bundle) < share * siftcu_misfit_of(&map->incumbent))
        return SIFTCU_OK;
    return restore(map, world, &kept, err);
}

siftcu_status siftcu_contest_lens(siftcu_map *map, siftcu_world *world, unsigned free, siftcu_error *err)
{
    if (!world->free_optics || world->is_joined || world->end_view - world->first_view > LAST_CONTEST)
        return SIFTCU_OK;
    if (fabs(log(world->optics.lens.fy / world->first_focal)) > FOCAL_CHANGE) {
        world->first_focal = world->optics.lens.fy;
        SIFTCU_TRY(challenge(map, world, world->optics, 1, free, err));
    }
    const bool is_due = world->view_count >= siftcu_max(FIRST_CONTEST, 2 * world->contested_views) &&
                        siftcu_lens_source_of(world) == SIFTCU_LENS_ASSUMED;
    for (size_t i = 0; is_due && i < sizeof rivals / sizeof *rivals && siftcu_misfit_of(&map->bundle) > POOR_FIT; i++) {
        world->contested_views = world->view_count;
        siftcu_optics optics = world->prior.expected;
        optics.lens.projection = rivals[i].projection;
        siftcu_step_optics(&optics, (double[SIFTCU_TERMS]){[SIFTCU_FOCAL] = log(rivals[i].focal)});
        SIFTCU_TRY(challenge(map, world, optics, BETTER_FIT, free, err));
    }
    return SIFTCU_OK;
}
