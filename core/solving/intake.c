#include "core/solving/intake.h"

#include "core/geometry/host_input.h"

#include <stdlib.h>

/* Distances from the last keyframe, as a baseline's. Past the last, the frame before is a keyframe too. */
#define KEYFRAME_DISTANCE 0.45
#define EAGER_DISTANCE 0.15
#define FARTHEST 0.75

/* Keyframes that share nearly all their tracks add little once a shot has so many. While that share lasts, distances
 * then count for so much less. */
#define AMPLE_KEYFRAMES 48
#define FIRMLY_SHARED 0.75
#define SPARING_STRIDE 4.0

#define LEAST_SHARED 0.5 /* of a keyframe's tracks. A still camera's are replaced as things pass */

/* A track's error leaves out what the model lacks, such as a lens's finer terms. In pixels, and as a share of the
 * picture's longer side. */
#define LEAST_DEVIATION 0.1
#define DEVIATION_PER_SIDE 1.5e-4

#define ERROR_SHARE 0.5f /* of a track's variance. The rest is slip that neighbouring keyframes share */

#define CAPTION_STEP 0.15f /* in pixels */

#define LARGEST_ASPECT 16.0

siftcu_status siftcu_intake_init(siftcu_intake *intake, const siftcu_path_params *given, siftcu_error *err)
{
    *intake = (siftcu_intake){.params = SIFTCU_PATH_DEFAULTS, .is_cut = true};
    siftcu_path_params *params = &intake->params;
    SIFTCU_TRY(siftcu_adopt(params, given, "siftcu_path_params", err));
    if (!(params->pixel_aspect >= 1 / LARGEST_ASPECT && params->pixel_aspect <= LARGEST_ASPECT))
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "pixel_aspect must be 1/%g to %g, not %g", LARGEST_ASPECT,
                           LARGEST_ASPECT, params->pixel_aspect);
    if (!(params->focal >= 0 && isfinite(params->focal)))
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "focal cannot be %g", params->focal);
    if (!params->lens)
        return SIFTCU_OK;
    intake->has_lens = true;
    intake->given = *params->lens;
    params->lens = NULL;
    return siftcu_check_lens(&intake->given, err);
}

void siftcu_intake_uninit(siftcu_intake *intake)
{
    free(intake->keyframe.points.memory);
    free(intake->last.points.memory);
    free(intake->current.buffer.memory);
    free(intake->previous.buffer.memory);
    free(intake->spare.buffer.memory);
}

static siftcu_status check_frame(const siftcu_intake *intake, const siftcu_tracked_frame *frame, siftcu_size picture,
                                 siftcu_error *err)
{
    SIFTCU_TRY(siftcu_check_tracked_on_host(frame, err));
    SIFTCU_TRY(siftcu_check_picture_size(picture, err));
    if (frame->count)
        SIFTCU_REQUIRE(frame->errors, err);
    if (intake->has_lens && !siftcu_is_same_size(picture, intake->given.picture))
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "the lens is for pictures of %dx%d, not %dx%d",
                           intake->given.picture.width, intake->given.picture.height, picture.width, picture.height);
    for (int i = 0; i < frame->count; i++) {
        const siftcu_track_point *point = &frame->points[i];
        if (point->track < 0 || (i && point->track <= point[-1].track) ||
            !isfinite(point->keypoint.x + point->keypoint.y + point->previous_x + point->previous_y + frame->errors[i]))
            return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "point %d is not finite, or not in the order of tracks", i);
    }
    return SIFTCU_OK;
}

static bool is_flagged(const siftcu_tracked_frame *frame, const siftcu_track_point *point)
{
    return frame->status == SIFTCU_MOTION_OK && point->previous_index >= 0 && !point->background;
}

static bool stays_put(const siftcu_track_point *point)
{
    return siftcu_square_distance(point->keypoint.x - point->previous_x, point->keypoint.y - point->previous_y) <
           CAPTION_STEP * CAPTION_STEP;
}

/* Under a slow camera the tracker may take a caption for the scene. Then most points are flagged, the rest stay put,
 * and the baseline, which leaves captions out, has moved. */
static void look_for_caption(siftcu_intake *intake, const siftcu_tracked_frame *frame)
{
    int continued = 0, flagged = 0, still = 0;
    for (const siftcu_track_point *point = frame->points; point < frame->points + frame->count; point++) {
        continued += point->previous_index >= 0;
        flagged += is_flagged(frame, point);
        still += point->background && stays_put(point);
    }
    const bool may_be = 2 * flagged > continued && 2 * still > continued - flagged;
    intake->follows_caption = may_be && (intake->follows_caption || intake->has_moved);
}

static void fill_view(siftcu_view *view, const siftcu_tracked_frame *frame, bool follows_caption)
{
    const double side = siftcu_max(view->picture.width, view->picture.height);
    const float least = (float)(LEAST_DEVIATION + DEVIATION_PER_SIDE * side),
                per_frame = 1.0f / (float)siftcu_max(frame->frames_back, 1);
    for (int i = 0; i < frame->count; i++) {
        const siftcu_track_point *point = &frame->points[i];
        const float x = point->keypoint.x, y = point->keypoint.y;
        const float vx = (x - point->previous_x) * per_frame, vy = (y - point->previous_y) * per_frame;
        const bool is_foreground = follows_caption ? point->background && stays_put(point) : is_flagged(frame, point);
        const float deviation = sqrtf(least * least + ERROR_SHARE * frame->errors[i] * frame->errors[i]);
        view->marks[i] = (siftcu_mark){point->track & INT32_MAX, is_foreground, {x, y, 1.0f / deviation, vx, vy}};
        if (view->keypoints)
            view->keypoints[i] = point->keypoint;
    }
    if (view->descriptors)
        memcpy(view->descriptors, frame->descriptors, (size_t)frame->count * SIFTCU_DESCRIPTOR_BYTES);
}

/* The mean of the steps before and after, which has none of the mark's own error. */
static void complete_velocities(siftcu_intake *intake, const siftcu_tracked_frame *frame)
{
    const siftcu_track_point *last = intake->last.points.memory;
    for (int i = 0; i < frame->count; i++) {
        const int index = frame->points[i].previous_index;
        if (index < 0 || index >= intake->last.count || last[index].track != frame->points[i].track)
            continue;
        siftcu_measurement *earlier = &intake->previous.marks[index].measured;
        const float share = last[index].previous_index < 0 ? 1.0f : 0.5f;
        earlier->vx += share * (intake->current.marks[i].measured.vx - earlier->vx);
        earlier->vy += share * (intake->current.marks[i].measured.vy - earlier->vy);
    }
}

static siftcu_status measure_distance(siftcu_intake *intake, const siftcu_waypoint *since,
                                      const siftcu_tracked_frame *frame, siftcu_size picture, double *distance,
                                      siftcu_error *err)
{
    const siftcu_tracked_frame earlier = {.count = since->count, .points = since->points.memory};
    siftcu_baseline baseline;
    SIFTCU_TRY(siftcu_measure_baseline(&earlier, frame, siftcu_chain_motion(since->motion, frame).to_current, picture,
                                       &baseline, err));
    intake->has_moved = !baseline.stationary;
    *distance = baseline.ended > (1 - LEAST_SHARED) * since->count ? INFINITY : baseline.distance;
    if (intake->is_sparing && intake->keyframes >= AMPLE_KEYFRAMES &&
        baseline.ended < (1 - FIRMLY_SHARED) * since->count)
        *distance /= SPARING_STRIDE;
    return SIFTCU_OK;
}

static siftcu_status choose_keyframes(siftcu_intake *intake, const siftcu_tracked_frame *frame, siftcu_error *err)
{
    siftcu_view *next = &intake->spare;
    double distance = INFINITY;
    if (!next->follows_cut)
        SIFTCU_TRY(measure_distance(intake, &intake->keyframe, frame, next->picture, &distance, err));
    intake->promotes_previous = distance > FARTHEST && intake->current.count && !intake->current.is_keyframe;
    if (intake->promotes_previous && !next->follows_cut)
        SIFTCU_TRY(measure_distance(intake, &intake->last, frame, next->picture, &distance, err));
    next->is_keyframe = distance > (intake->is_eager ? EAGER_DISTANCE : KEYFRAME_DISTANCE);
    return SIFTCU_OK;
}

siftcu_status siftcu_intake_prepare(siftcu_intake *intake, const siftcu_tracked_frame *frame, siftcu_size picture,
                                    siftcu_error *err)
{
    SIFTCU_TRY(check_frame(intake, frame, picture, err));
    const bool follows_cut = intake->is_cut || frame->status == SIFTCU_MOTION_FIRST ||
                             frame->status == SIFTCU_MOTION_CUT ||
                             !siftcu_is_same_size(picture, intake->current.picture);
    intake->spare = (siftcu_view){intake->frames, picture, follows_cut, .buffer = intake->spare.buffer};
    intake->is_usable = frame->count >= SIFTCU_LEAST_MARKS;
    if (!intake->is_usable)
        return SIFTCU_OK;
    const size_t bytes = siftcu_max(frame->count, intake->last.count) * sizeof *frame->points;
    SIFTCU_TRY(siftcu_extend(&intake->keyframe.points, bytes, err));
    SIFTCU_TRY(siftcu_extend(&intake->last.points, bytes, err));
    SIFTCU_TRY(siftcu_view_reserve(&intake->spare, frame->count, frame->descriptors, err));
    return choose_keyframes(intake, frame, err);
}

static void set_waypoint(siftcu_waypoint *waypoint, const siftcu_track_point *points, int count,
                         siftcu_motion_chain motion)
{
    memcpy(waypoint->points.memory, points, count * sizeof *points);
    waypoint->count = count;
    waypoint->motion = motion;
}

static void take_frame(siftcu_intake *intake, const siftcu_tracked_frame *frame)
{
    const siftcu_view oldest = intake->previous;
    intake->previous = intake->current;
    intake->current = intake->spare;
    intake->spare = oldest;
    siftcu_view_lay_out(&intake->current, frame->count, frame->descriptors);
    look_for_caption(intake, frame);
    fill_view(&intake->current, frame, intake->follows_caption);
    complete_velocities(intake, frame);
    intake->previous.is_keyframe |= intake->promotes_previous;
    intake->keyframes += intake->promotes_previous + intake->current.is_keyframe;
    if (intake->current.follows_cut)
        intake->keyframes = 1;
    if (frame->points[frame->count - 1].track >= intake->next_track)
        intake->next_track = frame->points[frame->count - 1].track + 1;

    const siftcu_motion_chain unmoved = SIFTCU_MOTION_CHAIN_START;
    if (intake->current.is_keyframe)
        set_waypoint(&intake->keyframe, frame->points, frame->count, unmoved);
    else if (intake->promotes_previous)
        set_waypoint(&intake->keyframe, intake->last.points.memory, intake->last.count, intake->last.motion);
    set_waypoint(&intake->last, frame->points, frame->count, unmoved);
}

void siftcu_intake_commit(siftcu_intake *intake, const siftcu_tracked_frame *frame)
{
    intake->frames++;
    intake->is_cut = intake->spare.follows_cut && !intake->is_usable;
    intake->keyframe.motion = siftcu_chain_motion(intake->keyframe.motion, frame);
    intake->last.motion = siftcu_chain_motion(intake->last.motion, frame);
    if (intake->is_usable)
        take_frame(intake, frame);
}

int64_t siftcu_track_id(const siftcu_intake *intake, unsigned low_bits)
{
    return intake->next_track - ((intake->next_track - low_bits) & INT32_MAX);
}
