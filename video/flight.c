/* Takes a siftcu_video's frames from its source, through a tracker if there is one, to the caller. */
#include "video/video_state.h"

#include "core/arguments.h"

#include <inttypes.h>
#include <libavutil/macros.h>
#include <math.h>

static video_loan *loan_of(siftcu_video *video, int64_t number)
{
    return &video->ring[number % SIFTCU_MAX_IN_FLIGHT];
}

const video_frame *video_whole_frame(const siftcu_video_frame *frame)
{
    return ((const video_loan *)frame)->whole;
}

static void release_given(siftcu_video *video)
{
    for (; video->released < video->given; video->released++)
        video_source_release(video->source);
}

/* At the end of the input it succeeds, and reads nothing. An end or a failure comes again at each call. */
static siftcu_status read_frame(siftcu_video *video, siftcu_error *err)
{
    SIFTCU_TRY(video_wait(video, err));
    const video_frame *whole;
    siftcu_error cause;
    const video_status status = video_source_read(video->source, &whole, &cause);
    video->info.reason_for_software = video_source_reason_for_software(video->source);
    if (status == VIDEO_FRAME)
        video_loan_init(loan_of(video, video->read++), whole);
    return status == VIDEO_FAILED ? video_pass_on(&cause, err) : SIFTCU_OK;
}

siftcu_status video_peek(siftcu_video *video, const siftcu_video_frame **first, siftcu_error *err)
{
    const siftcu_status status = read_frame(video, err);
    *first = video->read > video->given ? &loan_of(video, video->given)->frame : NULL;
    return status;
}

bool video_poll(siftcu_video *video, double seconds)
{
    return video->given < video->read || video_source_poll(video->source, seconds);
}

siftcu_status video_submit(siftcu_video *video, siftcu_tracker *tracker, siftcu_error *err)
{
    const siftcu_video_params *params = &video->params;
    for (; video->submitted < video->read; video->submitted++) {
        video_loan *loan = loan_of(video, video->submitted);
        const bool goes_on = !tracker || !params->prepare || params->prepare(params->user, &loan->frame);
        loan->is_tracked = tracker && loan->image.pixels;
        loan->image.pixels = loan->whole->image.pixels;
        if (!goes_on)
            return SIFTCU_FAIL(err, SIFTCU_ERROR_STOPPED, "stopped before frame %" PRId64, loan->frame.index);
        if (loan->is_tracked)
            SIFTCU_TRY(siftcu_tracker_submit(tracker, &loan->image, err));
    }
    return SIFTCU_OK;
}

siftcu_status video_receive(siftcu_video *video, siftcu_tracker *tracker, const siftcu_video_frame **frame,
                            const siftcu_tracked_frame **tracked, siftcu_error *err)
{
    *frame = NULL;
    *tracked = NULL;
    if (video->given == video->submitted)
        return SIFTCU_OK;
    const video_loan *loan = loan_of(video, video->given++);
    if (loan->is_tracked)
        SIFTCU_TRY(siftcu_tracker_receive(tracker, tracked, err));
    *frame = &loan->frame;
    return SIFTCU_OK;
}

void video_take_back(siftcu_video *video)
{
    video->given = video->submitted = video->released;
    video->has_begun = false;
}

static int choose_depth(const siftcu_video *video, const siftcu_tracker *tracker)
{
    if (!tracker)
        return 1;
    const int usual = video_choose_frames_in_flight(video->context, video_source_describe(video->source));
    const int wanted = video->params.frames_in_flight ? video->params.frames_in_flight : usual;
    return FFMIN(wanted, siftcu_tracker_depth(tracker));
}

/* The input's failure waits until the frames before it have been given. */
static siftcu_status fill(siftcu_video *video, siftcu_tracker *tracker, siftcu_error *err)
{
    SIFTCU_TRY(video_submit(video, tracker, err));
    for (const int depth = choose_depth(video, tracker); video->read - video->given < depth;) {
        const siftcu_status status = read_frame(video, err);
        if (video->submitted == video->read)
            return status == SIFTCU_ERROR_STOPPED || video->given == video->read ? status : SIFTCU_OK;
        SIFTCU_TRY(video_submit(video, tracker, err));
    }
    return SIFTCU_OK;
}

static siftcu_status begin(siftcu_video *video, siftcu_tracker *tracker, siftcu_error *err)
{
    if (video->has_begun && tracker != video->tracker)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT,
                           "seek before changing between reading and tracking, or trackers");
    if (!video->has_begun && tracker && video->input) {
        siftcu_tracker_drain(tracker);
        siftcu_tracker_restart(tracker);
    }
    video->has_begun = true;
    video->tracker = tracker;
    return SIFTCU_OK;
}

static siftcu_status judge_end(siftcu_video *video, siftcu_error *err)
{
    if (!video_source_is_damaged(video->source))
        return SIFTCU_OK;
    const video_damage *damage = video_source_damage(video->source);
    video->info.lost = damage->lost;
    video->info.flawed = damage->flawed;
    siftcu_error lines[VIDEO_DAMAGE_LINES] = {0};
    const int count = video_explain_damage(damage, lines);
    return SIFTCU_FAIL(err, SIFTCU_ERROR_DAMAGED, "%s%s%s%s%s", lines[0].message, count > 1 ? "; " : "",
                       lines[1].message, count > 2 ? "; " : "", lines[2].message);
}

static siftcu_status give_next(siftcu_video *video, siftcu_tracker *tracker, const siftcu_video_frame **frame,
                               const siftcu_tracked_frame **tracked, siftcu_error *err)
{
    SIFTCU_REQUIRE(video, err);
    SIFTCU_TRY(begin(video, tracker, err));
    release_given(video);
    SIFTCU_TRY(fill(video, tracker, err));
    SIFTCU_TRY(video_receive(video, tracker, frame, tracked, err));
    return *frame ? SIFTCU_OK : judge_end(video, err);
}

siftcu_status siftcu_video_read(siftcu_video *video, const siftcu_video_frame **frame, siftcu_error *err)
{
    SIFTCU_REQUIRE(frame, err);
    *frame = NULL;
    return give_next(video, NULL, frame, &(const siftcu_tracked_frame *){NULL}, err);
}

siftcu_status siftcu_video_track(siftcu_video *video, siftcu_tracker *tracker, const siftcu_video_frame **frame,
                                 const siftcu_tracked_frame **tracked, siftcu_error *err)
{
    SIFTCU_REQUIRE(frame, err);
    *frame = NULL;
    SIFTCU_REQUIRE(tracked, err);
    *tracked = NULL;
    SIFTCU_REQUIRE(tracker, err);
    return give_next(video, tracker, frame, tracked, err);
}

/* A buffer that a tracker is still reading is safe, since its next upload comes after all that is on its stream. */
siftcu_status siftcu_video_seek(siftcu_video *video, int64_t index, double time, siftcu_error *err)
{
    SIFTCU_REQUIRE(video, err);
    if (!video_source_describe(video->source)->seekable)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, VIDEO_CANNOT_SEEK);
    if (index < 0 || !(time >= 0 && isfinite(time)))
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "cannot seek to frame %" PRId64 " and %g s", index, time);
    video->released = video->given = video->submitted = video->read = 0;
    video->has_begun = false;
    siftcu_error cause;
    const video_position position = {.index = index, .time = fmax(time, video->params.start)};
    return video_source_seek(video->source, position, &cause) ? SIFTCU_OK : video_pass_on(&cause, err);
}

siftcu_status video_find_last_frame(const siftcu_video *video, const video_loan **last, siftcu_error *err)
{
    SIFTCU_REQUIRE(video, err);
    if (video->released == video->given)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "the video has no frame that it has just given");
    *last = &video->ring[video->released % SIFTCU_MAX_IN_FLIGHT];
    return SIFTCU_OK;
}

siftcu_status siftcu_video_keep(siftcu_video *video, const siftcu_video_frame **kept, siftcu_error *err)
{
    SIFTCU_REQUIRE(kept, err);
    *kept = NULL;
    SIFTCU_TRY(video_find_last_frame(video, &(const video_loan *){NULL}, err));
    *kept = video_store_take(video->store, video->source);
    if (!*kept)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_MEMORY, "out of memory");
    video->released++;
    return SIFTCU_OK;
}

void video_release_all(siftcu_video *video)
{
    if (video)
        video_store_release_all(video->store);
}
