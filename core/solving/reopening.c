#include "core/solving/reopening.h"

#include "core/solving/mapping.h"
#include "core/solving/optics.h"

#define POOR_FIT 0.75  /* the cost of an observation */
#define BETTER_FIT 0.9 /* the share of that which another lens must reach */

/* In views. Fewer tell the lenses apart too little, and more take too long. Each contest needs twice the last one's. */
#define FIRST_CONTEST 6
enum { LAST_CONTEST = 48 };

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

void siftcu_unmap_world(siftcu_map *map, const siftcu_world *world)
{
    for (int number = world->first_view; number < world->end_view; number++) {
        siftcu_view *view = siftcu_map_view(map, number);
        view->world = SIFTCU_NO_WORLD;
        for (int i = 0; i < view->count; i++) {
            siftcu_map_point *point = siftcu_map_point_of(map, view->marks[i].track);
            if (point && siftcu_may_place(point, world)) {
                point->world = SIFTCU_NO_WORLD;
                point->failures = 0;
            }
        }
    }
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

siftcu_status siftcu_reopen_world(siftcu_map *map, siftcu_world *world, unsigned free, siftcu_error *err)
{
    return map_again(map, world, world->end_view, free, err);
}

static double misfit_of(const siftcu_bundle *bundle)
{
    return bundle->cost / siftcu_max(bundle->observation_count, 1);
}

siftcu_status siftcu_contest_lens(siftcu_map *map, siftcu_world *world, unsigned free, siftcu_error *err)
{
    const int end = world->end_view, views = world->view_count;
    double to_beat = misfit_of(&map->bundle);
    if (!(free & SIFTCU_FREE_FOCAL) || to_beat < POOR_FIT ||
        views < siftcu_max(FIRST_CONTEST, 2 * world->contested_views) || end - world->first_view > LAST_CONTEST)
        return SIFTCU_OK;
    world->contested_views = views;
    siftcu_optics best = world->optics;
    to_beat *= BETTER_FIT;
    for (size_t i = 0; i < sizeof rivals / sizeof *rivals; i++) {
        world->optics = world->prior.expected;
        world->optics.lens.projection = rivals[i].projection;
        siftcu_step_optics(&world->optics, (double[SIFTCU_TERMS]){[SIFTCU_FOCAL] = log(rivals[i].focal)});
        SIFTCU_TRY(map_again(map, world, end, free, err));
        if (world->view_count >= views && misfit_of(&map->bundle) < to_beat) {
            to_beat = misfit_of(&map->bundle);
            best = world->optics;
        }
    }
    world->optics = best;
    return map_again(map, world, end, free, err);
}
