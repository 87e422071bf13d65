#include "app/pipeline/backward.h"

#include "app/cli/interrupt.h"
#include "app/cli/progress.h"
#include "app/cli/report.h"
#include "app/pipeline/choice_checks.h"
#include "app/pipeline/starts.h"

typedef struct backward_pass {
    job *work;
    const choices *set;
    frame_log *log;
    reverse_reader reader;
    siftcu_tracker *tracker;
    int depth;
    int64_t in_flight[VIDEO_USUAL_IN_FLIGHT]; /* frames' indices, by submission number, modulo the depth */
    int64_t submitted, received;
    int64_t next_start; /* the next frame in which something starts, or -1 */
    int64_t last_start; /* and the last in which something did */
    bool idle;          /* all that has started has ended */
} backward_pass;

static bool check_frame(reverse_reader *reader, const choices *set, int64_t index)
{
    const video_frame *frame = reverse_reader_probe(reader, index);
    if (!frame)
        return choices_require_none_after_end(set, reader->work, index);
    return choices_require_none_in_gap(set, reader->work, index, frame->index - 1) &&
           choices_require_inside(set, reader->work, index, index, &frame->image);
}

/* Only its own frame can tell that a choice is outside, since the picture's size may change. */
bool backward_check_choices(reverse_reader *reader, const choices *set)
{
    const int64_t suspect = choices_find_frame_outside(set, &reader->first.image);
    return check_frame(reader, set, choices_last_frame(set, INT64_MAX)) &&
           (suspect < 0 || check_frame(reader, set, suspect));
}

static bool may_return(siftcu_sighting sighting)
{
    return sighting == SIFTCU_SIGHTING_SEEN || sighting == SIFTCU_SIGHTING_HIDDEN;
}

static bool is_following(const siftcu_tracked_frame *tracked)
{
    for (int i = 0; i < tracked->chosen_count; i++)
        if (may_return(tracked->chosen[i].sighting))
            return true;
    for (int i = 0; i < tracked->surface_count; i++)
        if (may_return(tracked->surfaces[i].sighting))
            return true;
    return false;
}

/* Until no more than so many frames are in flight. */
static bool receive(backward_pass *pass, int left_in_flight)
{
    job *work = pass->work;
    while (pass->submitted - pass->received > left_in_flight) {
        const int64_t index = pass->in_flight[pass->received++ % pass->depth];
        const siftcu_tracked_frame *tracked = NULL;
        if (!job_check(work, 0, siftcu_tracker_receive(pass->tracker, &tracked, &work->err)))
            return false;
        logged_frame seen = {.index = index, .tracked = *tracked};
        seen.tracked.count = 0;
        if (!frame_log_write(pass->log, &seen)) {
            work->failed = true;
            return false;
        }
        pass->idle = index <= pass->last_start && !is_following(tracked);
    }
    return true;
}

static bool reach_start(backward_pass *pass, const masked_frame *frame)
{
    const int64_t index = frame->index;
    if (!choices_require_none_in_gap(pass->set, pass->work, index + 1, pass->next_start))
        return false;
    pass->idle = false;
    pass->last_start = index;
    pass->next_start = choices_last_frame(pass->set, index - 1);
    return start_choices(pass->work, pass->tracker, pass->set, index, index, &frame->image);
}

/* Submits the last frame at or before *index, and steps to the next that is needed. */
static bool step_back(backward_pass *pass, int64_t *index)
{
    job *work = pass->work;
    if (!reverse_reader_holds(&pass->reader, *index) && !receive(pass, 0))
        return false;
    const masked_frame *frame = reverse_reader_read(&pass->reader, *index);
    if (!frame || (frame->index <= pass->next_start && !reach_start(pass, frame)) ||
        !job_check(work, 0, siftcu_tracker_submit(pass->tracker, &frame->image, &work->err)))
        return false;
    pass->in_flight[pass->submitted++ % pass->depth] = frame->index;
    *index = frame->index - 1;
    if (!receive(pass, pass->depth - 1))
        return false;
    if (pass->idle) {
        siftcu_tracker_restart(pass->tracker);
        *index = pass->next_start;
    }
    return true;
}

static bool run(backward_pass *pass, const siftcu_extractor_params *extraction)
{
    job *work = pass->work;
    const int64_t first = pass->reader.first.index, last = pass->next_start;
    if (!job_create_choice_tracker(work, &pass->tracker, extraction))
        return false;

    progress bar = progress_start_pass("backwards ", last - first + 1);
    for (int64_t index = last; index >= first;) {
        bar.done = last - index; /* with any that were skipped */
        if (interrupt_signal() || !step_back(pass, &index))
            return false;
        progress_advance(&bar);
    }
    return receive(pass, 0);
}

bool backward_follow(job *work, const choices *set, const siftcu_extractor_params *extraction, frame_log *log)
{
    backward_pass pass = {
        .work = work,
        .set = set,
        .log = log,
        .depth = job_frames_in_flight(work),
        .next_start = choices_last_frame(set, INT64_MAX),
    };
    const bool followed = reverse_reader_open(&pass.reader, work, REVERSE_CHUNK_FRAMES) &&
                          backward_check_choices(&pass.reader, set) && run(&pass, extraction);
    report_clear_status();
    siftcu_tracker_destroy(pass.tracker); /* first, since frames in flight read the reader's memory */
    reverse_reader_close(&pass.reader);
    return followed;
}
