#include "app/pipeline/follower.h"

#include "app/cli/report.h"
#include "app/pipeline/backward.h"
#include "app/pipeline/choice_checks.h"
#include "app/pipeline/starts.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

void follower_close(follower *follow)
{
    choices_free(&follow->set);
    sighting_log_close(&follow->earlier);
    free(follow->points);
}

static const video_info *describe_input(const follower *follow)
{
    return video_source_describe(follow->work->sources[0]);
}

/* Only a tracker can judge their shapes. */
static bool check_regions(follower *follow, siftcu_tracker *tracker)
{
    job *work = follow->work;
    for (int i = 0; i < follow->set.surfaces.count && !work->failed; i++) {
        const surface_choice *surface = &follow->set.surfaces.items[i];
        if (!surface->target && start_region(work, tracker, surface))
            job_check(work, 0, siftcu_tracker_remove_surface(tracker, surface->id, &work->err));
    }
    return !work->failed;
}

static bool check_range(follower *follow, const video_frame *first)
{
    job *work = follow->work;
    const choices *set = &follow->set;
    if (describe_input(follow)->live)
        return true;
    /* The numbers of stills may have gaps, so --frames does not tell which is the last. */
    const bool end_is_known = work->opts->frames > 0 && !describe_input(follow)->stills;
    return choices_require_none(set, work, 0, first->index - 1, "is before the first frame that is read") &&
           choices_require_inside(set, work, first->index, first->index, &first->image) &&
           (!end_is_known || choices_require_none_after_end(set, work, first->index + work->opts->frames));
}

bool follower_begin(follower *follow, siftcu_tracker *tracker, const siftcu_extractor_params *extraction,
                    const video_frame *first)
{
    if (!check_regions(follow, tracker) || !check_range(follow, first))
        return false;
    if (choices_last_frame(&follow->set) <= first->index)
        return true;
    if (describe_input(follow)->seekable)
        return backward_follow(follow->work, &follow->set, extraction, &follow->earlier);
    if (backward_find_start(&follow->set, INT64_MAX) > first->index)
        report_note("the input cannot seek, so nothing is followed before the frame in which it is chosen");
    return true;
}

static void note_drop(follower *follow, int64_t due, int64_t index)
{
    if (follow->noted_drop || due == index || backward_find_start(&follow->set, index - 1) < due)
        return;
    follow->noted_drop = true;
    report_note("a frame in which something is chosen was dropped, so frame %" PRId64 " takes its place", index);
}

bool follower_start(follower *follow, siftcu_tracker *tracker, const video_frame *frame, int64_t due)
{
    job *work = follow->work;
    const choices *set = &follow->set;
    if (describe_input(follow)->live)
        note_drop(follow, due, frame->index);
    else if (!choices_require_none_in_gap(set, work, due, frame->index - 1))
        return false;
    const point_choice *points = NULL;
    const int count = choices_find_points(set, due, frame->index, &points);
    return choices_require_inside(set, work, due, frame->index, &frame->image) &&
           start_points(work, tracker, points, count) && start_regions(work, tracker, set, due, frame->index);
}

static bool resume_points(follower *follow, siftcu_tracker *tracker)
{
    point_choice *seen = calloc(follow->completed.chosen_count + 1, sizeof *seen);
    if (!seen)
        return job_fail_for_memory(follow->work);
    int count = 0;
    for (int i = 0; i < follow->completed.chosen_count; i++) {
        const siftcu_chosen_point *point = &follow->points[i];
        if (point->sighting == SIFTCU_SIGHTING_SEEN)
            seen[count++] = (point_choice){.id = point->id, .x = point->keypoint.x, .y = point->keypoint.y};
    }
    const bool started = start_points(follow->work, tracker, seen, count);
    free(seen);
    return started;
}

bool follower_resume(follower *follow, siftcu_tracker *tracker, int64_t index)
{
    for (int i = 0; i < follow->set.surfaces.count; i++) {
        surface_choice region = follow->set.surfaces.items[i];
        const siftcu_surface *last = &follow->surfaces[i];
        if (!choices_is_region_in(&region, 0, index - 1) || last->id != region.id || !last->fit.found)
            continue;
        memcpy(region.corners, last->corners, sizeof region.corners);
        if (!start_region(follow->work, tracker, &region))
            return false;
    }
    return resume_points(follow, tracker);
}

/* A list by id, which is asked for ids in rising order. */
typedef struct point_cursor {
    const siftcu_chosen_point *points;
    int count, next;
} point_cursor;

static siftcu_chosen_point find_point(point_cursor *list, int64_t id)
{
    while (list->next < list->count && list->points[list->next].id < id)
        list->next++;
    if (list->next < list->count && list->points[list->next].id == id)
        return list->points[list->next];
    return (siftcu_chosen_point){.id = id, .sighting = SIFTCU_SIGHTING_HIDDEN};
}

static bool complete_points(follower *follow, int64_t index, const sightings *earlier)
{
    const choices *set = &follow->set;
    siftcu_tracked_frame *frame = &follow->completed;
    if (set->id_count > follow->point_capacity) {
        siftcu_chosen_point *grown = reallocarray(follow->points, set->id_count, sizeof *grown);
        if (!grown)
            return job_fail_for_memory(follow->work);
        follow->points = grown;
        follow->point_capacity = set->id_count;
    }
    point_cursor backwards = {earlier->points, earlier->point_count, 0};
    point_cursor forwards = {frame->chosen, frame->chosen_count, 0};
    for (int i = 0; i < set->id_count; i++)
        follow->points[i] = find_point(index < set->earliest[i].frame ? &backwards : &forwards, set->earliest[i].id);
    frame->chosen = follow->points;
    frame->chosen_count = set->id_count;
    return true;
}

static siftcu_surface find_surface(const siftcu_surface *surfaces, int count, int64_t id)
{
    for (int i = 0; i < count; i++)
        if (surfaces[i].id == id)
            return surfaces[i];
    return (siftcu_surface){.id = id, .sighting = SIFTCU_SIGHTING_HIDDEN};
}

static void complete_surfaces(follower *follow, int64_t index, const sightings *earlier)
{
    const surface_choices *chosen = &follow->set.surfaces;
    siftcu_tracked_frame *frame = &follow->completed;
    if (chosen->count == 0)
        return;
    for (int i = 0; i < chosen->count; i++) {
        const surface_choice *surface = &chosen->items[i];
        if (choices_is_region_in(surface, index + 1, INT64_MAX))
            follow->surfaces[i] = find_surface(earlier->surfaces, earlier->surface_count, surface->id);
        else
            follow->surfaces[i] = find_surface(frame->surfaces, frame->surface_count, surface->id);
    }
    frame->surfaces = follow->surfaces;
    frame->surface_count = chosen->count;
    frame->target = follow->surfaces[0].fit;
    memcpy(frame->target_corners, follow->surfaces[0].corners, sizeof frame->target_corners);
}

const siftcu_tracked_frame *follower_complete(follower *follow, int64_t index, const siftcu_tracked_frame *tracked)
{
    const sightings *earlier = sighting_log_read(&follow->earlier, index);
    follow->completed = *tracked;
    if (!earlier || !complete_points(follow, index, earlier)) {
        follow->work->failed = true;
        return NULL;
    }
    complete_surfaces(follow, index, earlier);
    return &follow->completed;
}
