#include "core/solving/loops.h"

#include "core/solving/revisit.h"

/* Shares of a keyframe's tracks. It is a new place once fewer than the first go back to the last place. An earlier one
 * is worth a search if fewer than the second go back to it. */
#define NEW_PLACE 0.6
#define OTHER_PLACE 0.25

/* What drift can explain: anything more is another place that looks the same. A turn is in radians, and a shift is in
 * shares of the scene's depth and of the path between the views. */
#define BASE_TURN 0.05
#define TURN_PER_VIEW 0.004
#define LARGEST_TURN 0.6
#define LARGEST_GROWTH 1.1 /* the logarithm of a change of scale */
#define BASE_SHIFT 0.05
#define SHIFT_PER_PATH 0.15

#define SLIGHT_DRIFT 0.05 /* as an angle: an adjustment takes up so much by itself */

/* Two worlds' focal lengths may differ by this share, and so many deviations, and be one camera's. */
#define SAME_LENS 0.05
#define SAME_LENS_DEVIATIONS 2.0

enum { SHORTEST_LOOP = 16 }; /* in views. Nearer ones only mend broken tracks, and a run of returns is one revisit */

typedef struct closer {
    siftcu_map *map;
    siftcu_world *worlds;
    siftcu_place_list list;
    int last_closed; /* the last view that has been tied to an earlier one, */
    int last_return; /* and to one that it had left behind */
} closer;

static bool shares(const siftcu_map *map, int view, int earlier, double share)
{
    const siftcu_view *own = siftcu_map_view(map, view), *other = siftcu_map_view(map, earlier);
    return own->world == other->world && siftcu_count_shared(own, other) > share * own->count;
}

static double path_length(const siftcu_map *map, int first, int last)
{
    double length = 0;
    const siftcu_view *from = siftcu_map_view(map, first);
    for (int number = first + 1; number <= last; number++) {
        const siftcu_view *to = siftcu_map_view(map, number);
        if (to->world != from->world)
            continue;
        length += siftcu_length(siftcu_minus(to->pose.centre, from->pose.centre));
        from = to;
    }
    return length;
}

/* Gives whether drift explains the revisit. */
static bool take_up_drift(closer *work, const siftcu_revisit *revisit, int earlier, int later)
{
    const siftcu_similarity_3d *move = &revisit->move;
    const siftcu_world *world = &work->worlds[siftcu_map_view(work->map, later)->world];
    const double turn = siftcu_rotation_angle(move->rotation),
                 shift = siftcu_length(siftcu_minus(move->to, move->from)), depth = 1 / revisit->earlier[0]->usual,
                 growth = revisit->has_scale ? fabs(log(move->scale)) : 0;
    if (growth > LARGEST_GROWTH || turn > fmin(BASE_TURN + TURN_PER_VIEW * (later - earlier), LARGEST_TURN) ||
        shift > BASE_SHIFT * depth + SHIFT_PER_PATH * path_length(work->map, earlier, later))
        return false;
    const bool follows_closure =
        work->last_closed > earlier && siftcu_map_view(work->map, work->last_closed)->world == world->id;
    siftcu_similarity_3d bend = *move;
    bend.scale = revisit->has_scale ? move->scale : 1;
    const int first = follows_closure ? work->last_closed : earlier;
    if (turn + shift / depth + growth > SLIGHT_DRIFT && first < later)
        siftcu_bend_world(work->map, world, &bend, first, later);
    return true;
}

/* The lens that is known better serves both. A path needs depths on both sides, to give its scale. */
static bool bridge(closer *work, const siftcu_revisit *revisit, siftcu_world *earlier, siftcu_world *later)
{
    if (siftcu_may_move(later) && !revisit->has_scale)
        return false;
    const double doubt = SAME_LENS + SAME_LENS_DEVIATIONS * hypot(earlier->focal_deviation, later->focal_deviation);
    if (fabs(log(later->optics.lens.fy / earlier->optics.lens.fy)) > doubt)
        return false;
    if (later->focal_deviation < earlier->focal_deviation) {
        earlier->optics = later->optics;
        earlier->focal_deviation = later->focal_deviation;
    }
    siftcu_move_world(work->map, later, &revisit->move, earlier);
    return true;
}

static siftcu_status try_revisit(closer *work, int earlier, int later, siftcu_error *err)
{
    siftcu_world *old = &work->worlds[siftcu_map_view(work->map, earlier)->world],
                 *own = &work->worlds[siftcu_map_view(work->map, later)->world];
    siftcu_revisit revisit;
    SIFTCU_TRY(siftcu_verify_revisit(&revisit, &work->list, work->map, old, earlier, later, err));
    if (!revisit.found ||
        !(old == own ? take_up_drift(work, &revisit, earlier, later) : bridge(work, &revisit, old, own)))
        return SIFTCU_OK;
    siftcu_merge_revisit(&revisit, work->map);
    const bool is_return = old != own || (later - earlier > SHORTEST_LOOP && !shares(work->map, later, earlier, 0));
    old->revisits += is_return && (old != own || later - work->last_return > SHORTEST_LOOP);
    work->last_return = is_return ? later : work->last_return;
    work->last_closed = later;
    return SIFTCU_OK;
}

/* The first view that shares enough tracks with this one to need no search. */
static int first_neighbour(const closer *work, int view)
{
    const int *places = work->list.views.memory;
    int count = work->list.count;
    while (count > 0 && shares(work->map, view, places[count - 1], OTHER_PLACE))
        count--;
    return count < work->list.count ? places[count] : view;
}

static siftcu_status visit(closer *work, int number, siftcu_error *err)
{
    const siftcu_view *view = siftcu_map_view(work->map, number);
    if (view->world == SIFTCU_NO_WORLD)
        return SIFTCU_OK;
    const bool ends_world = number + 1 == work->worlds[view->world].end_view;
    const int last_place = work->list.count ? ((const int *)work->list.views.memory)[work->list.count - 1] : -1;
    if (last_place >= 0 && !ends_world && shares(work->map, number, last_place, NEW_PLACE))
        return SIFTCU_OK;
    int likely[SIFTCU_LIKELY_PLACES];
    SIFTCU_TRY(siftcu_find_places(&work->list, work->map, number, first_neighbour(work, number), likely, err));
    for (int n = 0; n < SIFTCU_LIKELY_PLACES && likely[n] >= 0; n++)
        SIFTCU_TRY(try_revisit(work, likely[n], number, err));
    return siftcu_list_place(&work->list, work->map, number, err);
}

siftcu_status siftcu_close_loops(siftcu_map *map, siftcu_world *worlds, siftcu_context *context,
                                 siftcu_task_progress progress, siftcu_error *err)
{
    closer work = {map, worlds, {.context = context}, -1, 0};
    siftcu_status status = SIFTCU_OK;
    for (int number = 0; number < map->end_view && status == SIFTCU_OK; number++) {
        status = visit(&work, number, err);
        if (status == SIFTCU_OK)
            status = siftcu_tell_progress(progress, number, map->end_view, err);
    }
    siftcu_place_list_uninit(&work.list);
    return status;
}
