#include "core/solving/segment.h"

#include "core/solving/mapping.h"
#include "core/solving/optics.h"
#include "core/solving/reopening.h"

enum { MAX_SKIPPED_VIEWS = 3 }; /* blurred ones, after which the tracks may return */

/* There is parallax if turning and zooming leave this share of the points with an error of so many deviations. */
#define PARALLAX_SHARE 0.3
#define PARALLAX_DEVIATIONS 4.0

enum {
    YOUNG_VIEWS = 20
};                     /* a shorter world is reviewed once more at its end, since a few views may yet change its lens */
enum { VERDICTS = 2 }; /* to give a tripod up early, since the first may only show that its lens is still far off */

typedef struct segment {
    siftcu_map *map;
    siftcu_world *world;
    const siftcu_intake *intake;
    siftcu_task_progress progress;
    int first_view;
    int verdicts; /* of parallax, in a row */
} segment;

/* A point counts by its observations, since one that is seen for longer shows more. */
static bool shows_parallax(const siftcu_bundle *bundle)
{
    int misfits = 0;
    for (const siftcu_bundle_point *point = bundle->points; point < bundle->points + bundle->point_count; point++) {
        double worst = 0;
        for (int i = point->first; i < point->end; i++)
            worst = fmax(worst, siftcu_observation_error(bundle, point, i) * bundle->observations[i].measured.weight);
        misfits += worst > PARALLAX_DEVIATIONS ? point->end - point->first : 0;
    }
    return misfits > PARALLAX_SHARE * bundle->observation_count;
}

static siftcu_status review(segment *work, siftcu_error *err)
{
    siftcu_map *map = work->map;
    siftcu_world *world = work->world;
    const unsigned free = (world->free_optics & ~SIFTCU_FREE_CENTRE) | SIFTCU_FREE_READOUT;
    SIFTCU_TRY(siftcu_calibrate_world(map, world, free, err));
    if (siftcu_may_move(world))
        return siftcu_contest_lens(map, world, free, err);
    work->verdicts = shows_parallax(&map->bundle) ? work->verdicts + 1 : 0;
    return SIFTCU_OK;
}

static bool has_ended(const siftcu_map *map, int view)
{
    return view == map->end_view || siftcu_map_view(map, view)->follows_cut;
}

/* A keyframe's guess is the last one's pose. */
static siftcu_status map_views(segment *work, unsigned free_pose, siftcu_error *err)
{
    siftcu_map *map = work->map;
    siftcu_world *world = work->world;
    siftcu_unmap_world(map, world);
    *world = (siftcu_world){.id = world->id, .free_pose = free_pose, .first_inverse_depth = 1 / SIFTCU_SCENE_DEPTH};
    siftcu_assume_optics(world, work->intake, siftcu_map_view(map, work->first_view)->picture);
    siftcu_begin_world(map, world, work->first_view, siftcu_first_pose());
    work->verdicts = 0;
    int reviewed = 1;
    for (int number = world->end_view; !has_ended(map, number) && number <= world->end_view + MAX_SKIPPED_VIEWS;
         number++) {
        SIFTCU_TRY(siftcu_tell_progress(work->progress, number, map->end_view, err));
        siftcu_map_view(map, number)->pose = siftcu_map_view(map, world->end_view - 1)->pose;
        SIFTCU_TRY(siftcu_extend_world(map, world, number, err));
        if (!siftcu_is_due_to_calibrate(world))
            continue;
        SIFTCU_TRY(review(work, err));
        reviewed = world->view_count;
        if (work->verdicts == VERDICTS)
            return SIFTCU_OK;
    }
    const bool is_young = world->view_count < YOUNG_VIEWS || !siftcu_may_move(world);
    return is_young && world->view_count > reviewed ? review(work, err) : SIFTCU_OK;
}

siftcu_status siftcu_map_segment(siftcu_map *map, siftcu_world *world, int first_view, const siftcu_intake *intake,
                                 siftcu_task_progress progress, siftcu_error *err)
{
    enum { TRIPOD = SIFTCU_FREE_TURN | SIFTCU_FREE_ZOOM, MOVING = SIFTCU_FREE_TURN | SIFTCU_FREE_SHIFT };
    segment work = {map, world, intake, progress, .first_view = first_view};
    SIFTCU_TRY(map_views(&work, TRIPOD, err));
    const int tripod_end = world->end_view;
    if (work.verdicts)
        return map_views(&work, MOVING, err);
    if (has_ended(map, tripod_end))
        return SIFTCU_OK;
    /* Parallax may be what stopped it. */
    SIFTCU_TRY(map_views(&work, MOVING, err));
    return world->end_view > tripod_end ? SIFTCU_OK : map_views(&work, TRIPOD, err);
}
