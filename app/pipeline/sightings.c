#include "app/pipeline/sightings.h"

#include "app/cli/report.h"
#include "app/pipeline/frame_log.h"

#include <stdlib.h>
#include <string.h>

void sightings_free(const sightings *lists)
{
    free(lists->points);
}

bool sightings_reserve(sightings *lists, int points)
{
    if (points <= lists->point_capacity)
        return true;
    siftcu_chosen_point *grown = reallocarray(lists->points, points, sizeof *grown);
    if (!grown)
        return report_error("out of memory");
    lists->points = grown;
    lists->point_capacity = points;
    return true;
}

static siftcu_chosen_point find_point(const siftcu_tracked_frame *tracked, int64_t id, int *next)
{
    const siftcu_chosen_point *point = frame_find_point(tracked, id, next);
    return point ? *point : (siftcu_chosen_point){.id = id, .sighting = SIFTCU_SIGHTING_HIDDEN};
}

static void merge_points(sightings *lists, const choices *set, int64_t index, const siftcu_tracked_frame *backward,
                         siftcu_tracked_frame *frame)
{
    for (int i = 0, next_forward = 0, next_backward = 0; i < set->id_count; i++) {
        const point_choice *earliest = &set->earliest[i];
        const siftcu_chosen_point on = find_point(frame, earliest->id, &next_forward);
        const siftcu_chosen_point back = find_point(backward, earliest->id, &next_backward);
        const bool fills_gap = back.sighting == SIFTCU_SIGHTING_SEEN && on.sighting != SIFTCU_SIGHTING_SEEN;
        lists->points[i] = index < earliest->frame || fills_gap ? back : on;
    }
    frame->chosen = lists->points;
    frame->chosen_count = set->id_count;
}

/* A region is chosen only once, so the passes do not overlap. */
static void merge_surfaces(sightings *lists, const surface_choices *chosen, int64_t index,
                           const siftcu_tracked_frame *backward, siftcu_tracked_frame *frame)
{
    if (chosen->count == 0)
        return;
    for (int i = 0; i < chosen->count; i++) {
        const surface_choice *surface = &chosen->items[i];
        const bool is_early = choices_is_region_in(surface, index + 1, INT64_MAX);
        const siftcu_surface *known = frame_find_surface(is_early ? backward : frame, surface->id);
        lists->surfaces[i] = known ? *known : (siftcu_surface){.id = surface->id, .sighting = SIFTCU_SIGHTING_HIDDEN};
    }
    frame->surfaces = lists->surfaces;
    frame->surface_count = chosen->count;
    frame->target = lists->surfaces[0].fit;
    memcpy(frame->target_corners, lists->surfaces[0].corners, sizeof frame->target_corners);
}

bool sightings_merge(sightings *lists, const choices *set, int64_t index, const siftcu_tracked_frame *backward,
                     siftcu_tracked_frame *frame)
{
    if (!sightings_reserve(lists, set->id_count))
        return false;
    merge_points(lists, set, index, backward, frame);
    merge_surfaces(lists, &set->surfaces, index, backward, frame);
    return true;
}
