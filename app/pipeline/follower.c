#include "app/pipeline/follower.h"

#include "app/cli/report.h"
#include "app/pipeline/backward.h"
#include "app/pipeline/choice_checks.h"
#include "app/pipeline/starts.h"

#include <inttypes.h>

void follower_close(follower *follow)
{
    choices_free(&follow->set);
    frame_log_close(&follow->backward);
    frame_buffer_free(&follow->buffer);
    sightings_free(&follow->lists);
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

/* The numbers of stills and of a live input's frames may have gaps, so --frames does not tell which is the last. */
static bool check_end(follower *follow, const video_frame *first)
{
    job *work = follow->work;
    const video_info *input = job_describe_input(work);
    const bool end_is_known = work->opts->frames > 0 && !input->stills && !input->live;
    return !end_is_known || choices_require_none_after_end(&follow->set, work, first->index + work->opts->frames);
}

bool follower_begin(follower *follow, siftcu_tracker *tracker, const siftcu_extractor_params *extraction,
                    const video_frame *first)
{
    job *work = follow->work;
    if (!check_regions(follow, tracker) || !choices_check_first_frame(&follow->set, work, first) ||
        !check_end(follow, first))
        return false;
    if (choices_last_frame(&follow->set, INT64_MAX) <= first->index)
        return true;
    if (job_describe_input(work)->seekable)
        return backward_follow(work, &follow->set, extraction, &follow->backward);
    report_note("the input cannot seek, so nothing is followed before the frame in which it is chosen");
    return true;
}

static void note_drop(follower *follow, int64_t due, int64_t index)
{
    if (follow->noted_drop || due == index || choices_last_frame(&follow->set, index - 1) < due)
        return;
    follow->noted_drop = true;
    report_note("a frame in which something is chosen was dropped, so frame %" PRId64 " takes its place", index);
}

bool follower_start(follower *follow, siftcu_tracker *tracker, const video_frame *frame, int64_t due)
{
    job *work = follow->work;
    const choices *set = &follow->set;
    if (job_describe_input(work)->live)
        note_drop(follow, due, frame->index);
    else if (!choices_require_none_in_gap(set, work, due, frame->index - 1))
        return false;
    return start_choices(work, tracker, set, due, frame->index, &frame->image);
}

const siftcu_tracked_frame *follower_complete(follower *follow, int64_t index, const siftcu_tracked_frame *tracked)
{
    const logged_frame *backward = frame_log_read(&follow->backward, index, &follow->buffer);
    follow->completed = *tracked;
    if (!backward || !sightings_merge(&follow->lists, &follow->set, index, &backward->tracked, &follow->completed)) {
        follow->work->failed = true;
        return NULL;
    }
    return &follow->completed;
}
