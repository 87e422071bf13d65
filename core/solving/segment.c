#include "core/solving/segment.h"

#include "core/solving/mapping.h"
#include "core/solving/optics.h"

enum { MAX_SKIPPED_VIEWS = 3 }; /* blurred ones, after which the tracks may return */

/* What was mapped with a lens that was so far off, as a share of the angle to the corner, may have gone astray. It is
 * mapped again while that is cheap. */
#define LENS_CHANGE 0.08
enum { MAX_RESTARTS = 3, MAX_RESTARTED_VIEWS = 100 };

/* There is parallax if turning and zooming leave this share of the points with an error of so many deviations. */
#define PARALLAX_SHARE 0.3
#define PARALLAX_DEVIATIONS 4.0

typedef enum outcome { GOING_ON, ENDED, FOUND_PARALLAX, CHANGED_LENS } outcome;

typedef struct segment {
    siftcu_map *map;
    siftcu_world *world;
    siftcu_task_progress progress;
    int restarts;
    double first_angle; /* of the lens with which this pass began */
} segment;

/* Of the points that have been seen for long enough to show any. */
static bool shows_parallax(const siftcu_bundle *bundle)
{
    int misfits = 0, total = 0;
    for (const siftcu_bundle_point *point = bundle->points; point < bundle->points + bundle->point_count; point++) {
        double worst = 0;
        for (int i = point->first; i < point->end; i++)
            worst = fmax(worst, siftcu_observation_error(bundle, point, i) * bundle->observations[i].measured.weight);
        misfits += worst > PARALLAX_DEVIATIONS ? point->end - point->first : 0;
        total += point->end - point->first;
    }
    return misfits > PARALLAX_SHARE * total;
}

static siftcu_status review(const segment *work, outcome *out, siftcu_error *err)
{
    siftcu_world *world = work->world;
    SIFTCU_TRY(siftcu_calibrate_world(work->map, world, err));
    const double change = fabs(log(siftcu_corner_angle(&world->optics.lens) / work->first_angle));
    if (!(world->free_pose & SIFTCU_FREE_SHIFT) && shows_parallax(&work->map->bundle))
        *out = FOUND_PARALLAX;
    else if (change > LENS_CHANGE && work->restarts < MAX_RESTARTS && world->view_count < MAX_RESTARTED_VIEWS)
        *out = CHANGED_LENS;
    return SIFTCU_OK;
}

/* The next keyframe's guess is the last one's pose. */
static siftcu_status map_views(const segment *work, outcome *out, siftcu_error *err)
{
    siftcu_map *map = work->map;
    siftcu_world *world = work->world;
    *out = GOING_ON;
    int reviewed = 1;
    for (int number = world->end_view; *out == GOING_ON; number++) {
        SIFTCU_TRY(siftcu_tell_progress(work->progress, number, map->end_view, err));
        if (number == map->end_view || siftcu_map_view(map, number)->follows_cut ||
            number > world->end_view + MAX_SKIPPED_VIEWS) {
            *out = ENDED;
        } else {
            siftcu_map_view(map, number)->pose = siftcu_map_view(map, world->end_view - 1)->pose;
            SIFTCU_TRY(siftcu_extend_world(map, world, number, err));
        }
        const bool is_last_chance =
            *out == ENDED && world->next_calibration < INT32_MAX && world->view_count > reviewed;
        if (siftcu_is_due_to_calibrate(world) || is_last_chance) {
            SIFTCU_TRY(review(work, out, err));
            reviewed = world->view_count;
        }
    }
    return SIFTCU_OK;
}

static void unmap(siftcu_map *map, const siftcu_world *world)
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

siftcu_status siftcu_map_segment(siftcu_map *map, siftcu_world *world, int first_view, const siftcu_intake *intake,
                                 siftcu_task_progress progress, siftcu_error *err)
{
    const siftcu_size picture = siftcu_map_view(map, first_view)->picture;
    segment work = {map, world, progress, 0, 0};
    siftcu_assume_optics(world, intake, picture);
    world->free_pose = SIFTCU_FREE_TURN | SIFTCU_FREE_ZOOM;
    for (;;) {
        work.first_angle = siftcu_corner_angle(&world->optics.lens);
        siftcu_begin_world(map, world, first_view, siftcu_first_pose());
        outcome result;
        SIFTCU_TRY(map_views(&work, &result, err));
        /* Parallax may be what stopped a tripod's world. */
        const bool is_broken = world->end_view < map->end_view && !siftcu_map_view(map, world->end_view)->follows_cut;
        if (result == ENDED && is_broken && !(world->free_pose & SIFTCU_FREE_SHIFT))
            result = FOUND_PARALLAX;
        if (result == ENDED)
            return SIFTCU_OK;
        unmap(map, world);
        work.restarts = result == CHANGED_LENS ? work.restarts + 1 : 0;
        if (result == FOUND_PARALLAX) {
            siftcu_assume_optics(world, intake, picture);
            world->free_pose = SIFTCU_FREE_TURN | SIFTCU_FREE_SHIFT;
        }
    }
}
