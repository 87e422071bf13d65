#include "core/solving/map.h"

#include "core/solving/triangulation.h"

#include <stdlib.h>

/* A new point's inverse depth may differ from the usual one by about this share. It gives a scale to what has no
 * parallax yet, and carries the scale through a turn on the spot. */
#define DEPTH_DEVIATION 1.5

/* A point that was last seen long before a bundle's views brings the depth that it had then, with its deviation widened
 * by this. Nothing else would keep the scale of a place that is come back to. */
#define RECALLED_DOUBT 3.0

enum { LEAST_FOREGROUND_MARKS = 4 }; /* a walker fits fewer by chance */

static const siftcu_link no_link = {-1, 0};

static int power_of_two(int least)
{
    int power = 1;
    while (power < least)
        power *= 2;
    return power;
}

siftcu_status siftcu_map_clear_views(siftcu_map *map, int views, siftcu_error *err)
{
    for (int i = 0; map->end_view && i < map->point_capacity; i++)
        map->points[i].latest = no_link;
    free(map->views);
    map->first_view = map->end_view = 0;
    map->view_capacity = power_of_two(views);
    return siftcu_calloc(&map->views, map->view_capacity, sizeof *map->views, err);
}

siftcu_status siftcu_map_init(siftcu_map *map, int views, int points, siftcu_pool *pool, siftcu_error *err)
{
    *map = (siftcu_map){.point_capacity = power_of_two(points), .bundle.pool = pool};
    SIFTCU_TRY(siftcu_calloc(&map->points, map->point_capacity, sizeof *map->points, err));
    map->points[0].track = -1; /* any other slot's 0 is no track of its own */
    return siftcu_map_clear_views(map, views, err);
}

void siftcu_map_uninit(siftcu_map *map)
{
    for (int i = 0; map->views && i < map->view_capacity; i++)
        free(map->views[i].buffer.memory);
    free(map->views);
    free(map->points);
    siftcu_bundle_uninit(&map->bundle);
    siftcu_bundle_uninit(&map->trial);
    siftcu_bundle_uninit(&map->incumbent);
    *map = (siftcu_map){0};
}

/* Marks are in the order of their tracks, so an old track that lasts keeps its slot from a new one. */
static siftcu_map_point *claim_point(siftcu_map *map, int track, int view)
{
    siftcu_map_point *point = siftcu_map_point_of(map, track);
    if (point)
        return point->latest.view == view ? NULL : point;
    point = &map->points[track & (map->point_capacity - 1)];
    if (view > 0 && point->latest.view == view)
        return NULL;
    *point = (siftcu_map_point){.track = track, .same_as = track, .latest = no_link, .world = SIFTCU_NO_WORLD};
    return point;
}

static void link_view(siftcu_map *map)
{
    const int number = map->end_view++;
    map->first_view = siftcu_max(map->first_view, map->end_view - map->view_capacity);
    siftcu_view *view = siftcu_map_view(map, number);
    for (int i = 0; i < view->count; i++) {
        siftcu_map_point *point = claim_point(map, view->marks[i].track, number);
        view->earlier[i] = point ? point->latest : no_link;
        if (point)
            point->latest = (siftcu_link){number, i};
    }
}

void siftcu_map_borrow_view(siftcu_map *map, const siftcu_view *view)
{
    siftcu_view *slot = siftcu_map_view(map, map->end_view);
    *slot = *view;
    slot->buffer = (siftcu_buffer){0};
    slot->world = SIFTCU_NO_WORLD;
    link_view(map);
}

siftcu_status siftcu_map_copy_view(siftcu_map *map, const siftcu_view *view, siftcu_error *err)
{
    siftcu_view *slot = siftcu_map_view(map, map->end_view);
    SIFTCU_TRY(siftcu_view_reserve(slot, view->count, view->descriptors, err));
    siftcu_view_copy(slot, view);
    link_view(map);
    return SIFTCU_OK;
}

/* Where a view has both, only one mark stays. */
void siftcu_map_merge_points(siftcu_map *map, siftcu_map_point *kept, siftcu_map_point *dropped)
{
    siftcu_link other = dropped->latest;
    for (siftcu_link *next = &kept->latest; other.view >= map->first_view;) {
        if (other.view == next->view) {
            other = siftcu_earlier_link(map, other);
            continue;
        }
        if (other.view > next->view) {
            const siftcu_link passed = *next;
            *next = other;
            other = passed;
        }
        next = &siftcu_map_view(map, next->view)->earlier[next->mark];
    }
    dropped->same_as = kept->track;
    dropped->world = SIFTCU_NO_WORLD;
    dropped->latest = no_link;
}

/* Negative if it is earlier. Only 31 bits of each are known. */
static int tracks_after(unsigned first, unsigned second)
{
    return (int)((second - first) << 1) / 2;
}

siftcu_span siftcu_tracks_of(const siftcu_map *map, const siftcu_world *world)
{
    const int first = siftcu_map_view(map, world->first_view)->marks[0].track;
    int least = 0, most = 0;
    for (int number = world->first_view; number < world->end_view; number++) {
        const siftcu_view *view = siftcu_map_view(map, number);
        least = siftcu_min(least, tracks_after(first, view->marks[0].track));
        most = siftcu_max(most, tracks_after(first, view->marks[view->count - 1].track));
    }
    return (siftcu_span){(int)((unsigned)first + least), most - least + 1};
}

siftcu_status siftcu_map_begin_bundle(siftcu_map *map, const siftcu_world *world, int first, int first_free, int end,
                                      int points, siftcu_error *err)
{
    first = siftcu_max(siftcu_max(first, world->first_view), map->first_view);
    int marks = 0;
    for (int number = first; number < end; number++)
        marks += siftcu_min(siftcu_map_view(map, number)->count, points);
    siftcu_bundle *bundle = &map->bundle;
    SIFTCU_TRY(siftcu_bundle_resize(bundle, end - first, points, marks, err));
    bundle->point_count = bundle->observation_count = 0;
    bundle->optics = world->optics;
    bundle->prior = world->prior;
    bundle->free = 0;
    map->bundled_view = first;
    map->stamp++;
    for (int number = first; number < end; number++) {
        const siftcu_view *view = siftcu_map_view(map, number);
        const bool is_free = view->world == world->id && number >= first_free && number > first;
        bundle->cameras[number - first] = (siftcu_bundle_camera){view->pose, is_free ? world->free_pose : 0};
    }
    return SIFTCU_OK;
}

static void reverse(siftcu_bundle_observation *first, siftcu_bundle_observation *last)
{
    for (; first < last; first++, last--) {
        const siftcu_bundle_observation kept = *first;
        *first = *last;
        *last = kept;
    }
}

siftcu_bundle_point *siftcu_map_bundle_point(siftcu_map *map, const siftcu_world *world, siftcu_map_point *point,
                                             siftcu_link latest)
{
    siftcu_bundle *bundle = &map->bundle;
    const int first = bundle->observation_count;
    int end = first, least = 2;
    siftcu_link link = latest;
    for (; link.view >= map->bundled_view; link = siftcu_earlier_link(map, link)) {
        const int camera = link.view - map->bundled_view;
        const siftcu_mark *mark = siftcu_linked_mark(map, link);
        if (camera >= bundle->camera_count || siftcu_map_view(map, link.view)->world != world->id ||
            (mark->is_foreground && !map->admits_foreground))
            continue;
        bundle->observations[end++] = (siftcu_bundle_observation){camera, mark->measured};
        least = mark->is_foreground ? LEAST_FOREGROUND_MARKS : least;
    }
    if (end - first < least)
        return NULL;
    reverse(bundle->observations + first, bundle->observations + end - 1);
    bundle->observation_count = end;

    const bool is_placed = point->world == world->id;
    if (!is_placed)
        point->usual = (float)world->inverse_depth;
    siftcu_bundle_point *added = &bundle->points[bundle->point_count++];
    *added = (siftcu_bundle_point){point->at, point->usual, DEPTH_DEVIATION * point->usual, point->variance,
                                   first,     end,          (int)(point - map->points),     is_placed};
    if (is_placed && link.view >= 0 && bundle->observations[first].camera > 0) {
        added->expected = point->at.inverse_depth;
        added->deviation = fmin(added->deviation, RECALLED_DOUBT * sqrtf(point->variance));
    }
    return added;
}

/* NULL unless the mark's point could join the bundle. */
static siftcu_map_point *newcomer(const siftcu_map *map, const siftcu_world *world, const siftcu_view *view, int mark)
{
    siftcu_map_point *point = siftcu_map_point_of(map, view->marks[mark].track);
    const bool has_two =
        view->earlier[mark].view >= map->bundled_view && (map->admits_foreground || !view->marks[mark].is_foreground);
    return point && has_two && point->stamp != map->stamp && siftcu_may_place(point, world) ? point : NULL;
}

/* Those that later views have brought count towards the number. The rest are taken evenly, young and old: the oldest
 * alone are mostly far away, and end together. */
static void top_up_view(siftcu_map *map, const siftcu_world *world, int number, int wanted)
{
    const siftcu_view *view = siftcu_map_view(map, number);
    int left = 0;
    for (int i = 0; i < view->count; i++) {
        const siftcu_map_point *point = siftcu_map_point_of(map, view->marks[i].track);
        wanted -= point && point->stamp == map->stamp;
        left += newcomer(map, world, view, i) != NULL;
    }
    for (int i = 0, credit = 0; i < view->count && wanted > 0; i++) {
        siftcu_map_point *point = newcomer(map, world, view, i);
        if (!point || (credit += siftcu_min(wanted, left)) < left)
            continue;
        credit -= left;
        point->stamp = map->stamp;
        const bool ends_within = point->latest.view < world->end_view;
        siftcu_map_bundle_point(map, world, point, ends_within ? point->latest : (siftcu_link){number, i});
    }
}

siftcu_status siftcu_map_bundle_world(siftcu_map *map, const siftcu_world *world, int first, int points_per_view,
                                      siftcu_error *err)
{
    int most = 0;
    for (int number = siftcu_max(first, map->first_view); number < world->end_view; number++)
        most += siftcu_min(siftcu_map_view(map, number)->count, points_per_view);
    SIFTCU_TRY(siftcu_map_begin_bundle(map, world, first, first, world->end_view, most, err));
    for (int number = world->end_view - 1; number > map->bundled_view; number--)
        if (siftcu_map_view(map, number)->world == world->id)
            top_up_view(map, world, number, points_per_view);
    siftcu_refine_points(&map->bundle, true);
    return SIFTCU_OK;
}

/* The factor that brings the bundle's cameras back to the spread that they had, or 1 if two of them are fixed. */
static double scale_correction(const siftcu_map *map, const siftcu_world *world)
{
    const siftcu_bundle *bundle = &map->bundle;
    const siftcu_vec3 origin = bundle->cameras[0].pose.centre;
    double before = 0, after = 0;
    for (int camera = 1; camera < siftcu_min(bundle->camera_count, world->end_view - map->bundled_view); camera++) {
        const siftcu_view *view = siftcu_map_view(map, map->bundled_view + camera);
        if (view->world != world->id)
            continue;
        if (!bundle->cameras[camera].free)
            return 1;
        before += siftcu_length(siftcu_minus(view->pose.centre, origin));
        after += siftcu_length(siftcu_minus(bundle->cameras[camera].pose.centre, origin));
    }
    return after > 0 ? before / after : 1;
}

void siftcu_map_hold_scale(siftcu_map *map, const siftcu_world *world)
{
    siftcu_bundle *bundle = &map->bundle;
    const double scale = world->has_depth ? scale_correction(map, world) : 1;
    if (scale == 1)
        return;
    const siftcu_vec3 origin = bundle->cameras[0].pose.centre;
    for (siftcu_bundle_camera *camera = bundle->cameras; camera < bundle->cameras + bundle->camera_count; camera++)
        camera->pose.centre = siftcu_along(origin, siftcu_minus(camera->pose.centre, origin), scale);
    for (siftcu_bundle_point *point = bundle->points; point < bundle->points + bundle->point_count; point++) {
        point->at.origin = siftcu_along(origin, siftcu_minus(point->at.origin, origin), scale);
        point->at.inverse_depth /= scale;
        point->expected /= scale;
        point->deviation /= scale;
        point->variance /= scale * scale;
        siftcu_bundled_point(map, point)->usual /= (float)scale;
    }
}

void siftcu_map_end_bundle(siftcu_map *map, siftcu_world *world)
{
    const siftcu_bundle *bundle = &map->bundle;
    world->optics = bundle->optics;
    for (int camera = 0; camera < bundle->camera_count; camera++)
        siftcu_map_view(map, map->bundled_view + camera)->pose = bundle->cameras[camera].pose;
    for (const siftcu_bundle_point *from = bundle->points; from < bundle->points + bundle->point_count; from++) {
        siftcu_map_point *point = siftcu_bundled_point(map, from);
        point->world = world->id;
        point->at = from->at;
        point->at.inverse_depth = fmax(from->at.inverse_depth, 0);
        point->variance = (float)from->variance;
    }
}
