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
    frame_log_close(&follow->earlier);
    frame_buffer_free(&follow->buffer);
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
    return choices_require_none_before(set, work, first->index) &&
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

static siftcu_chosen_point find_point(const siftcu_tracked_frame *tracked, int64_t id, int *next)
{
    const siftcu_chosen_point *point = frame_find_point(tracked, id, next);
    return point ? *point : (siftcu_chosen_point){.id = id, .sighting = SIFTCU_SIGHTING_HIDDEN};
}

static bool complete_points(follower *follow, int64_t index, const siftcu_tracked_frame *earlier)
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
    for (int i = 0, next_earlier = 0, next = 0; i < set->id_count; i++) {
        const point_choice *first = &set->earliest[i];
        follow->points[i] =
            index < first->frame ? find_point(earlier, first->id, &next_earlier) : find_point(frame, first->id, &next);
    }
    frame->chosen = follow->points;
    frame->chosen_count = set->id_count;
    return true;
}

static void complete_surfaces(follower *follow, int64_t index, const siftcu_tracked_frame *earlier)
{
    const surface_choices *chosen = &follow->set.surfaces;
    siftcu_tracked_frame *frame = &follow->completed;
    if (chosen->count == 0)
        return;
    for (int i = 0; i < chosen->count; i++) {
        const surface_choice *surface = &chosen->items[i];
        const bool is_early = choices_is_region_in(surface, index + 1, INT64_MAX);
        const siftcu_surface *known = frame_find_surface(is_early ? earlier : frame, surface->id);
        follow->surfaces[i] = known ? *known : (siftcu_surface){.id = surface->id, .sighting = SIFTCU_SIGHTING_HIDDEN};
    }
    frame->surfaces = follow->surfaces;
    frame->surface_count = chosen->count;
    frame->target = follow->surfaces[0].fit;
    memcpy(frame->target_corners, follow->surfaces[0].corners, sizeof frame->target_corners);
}

const siftcu_tracked_frame *follower_complete(follower *follow, int64_t index, const siftcu_tracked_frame *tracked)
{
    const logged_frame *earlier = frame_log_read(&follow->earlier, index, &follow->buffer);
    follow->completed = *tracked;
    if (!earlier || !complete_points(follow, index, &earlier->tracked)) {
        follow->work->failed = true;
        return NULL;
    }
    complete_surfaces(follow, index, &earlier->tracked);
    return &follow->completed;
}
