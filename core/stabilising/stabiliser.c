/* The queue of frames: when each is due, and when the path is planned again. */
#include "core/geometry/host_input.h"
#include "core/stabilising/lock.h"
#include "core/stabilising/path.h"

#include <stdlib.h>

#define MIN_KEEP 0.25
#define MAX_PIXEL_ASPECT 100.0

/* In seconds. Outside these, the equations would be lost in rounding, and nothing would look different. */
#define MIN_SMOOTHING 1e-3
#define MAX_SMOOTHING 30.0

#define LOCK_SMOOTHING 1.0

/* A plan serves for this part of its window, and then a new one takes in the frames that have come since. */
#define PLANS_PER_WINDOW 4

typedef struct waiting_frame {
    double time, clock;
    bool has_knot; /* a blank frame has none, and keeps the correction of the one before */
} waiting_frame;

struct siftcu_stabiliser {
    siftcu_stabiliser_params params;

    /* Counts of frames. A flush or a cut settles all that wait, and otherwise each is settled when it is due. */
    int64_t added, settled, shot_start;
    waiting_frame waiting[SIFTCU_MAX_WINDOW];
    siftcu_steady_frame ready[SIFTCU_MAX_WINDOW];
    int ready_count, taken;

    siftcu_pace pace;
    siftcu_canvas canvas;
    siftcu_trails trails;
    siftcu_lock lock;
    int64_t planned; /* the first knot that needs a new plan */
    siftcu_path path;
};

static siftcu_status check_params(const siftcu_stabiliser_params *params, siftcu_error *err)
{
    if (!(params->smoothing >= 0))
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "smoothing must be 0 or more, not %g", params->smoothing);
    if (!(params->keep >= MIN_KEEP && params->keep <= 1))
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "keep must be %g to 1, not %g", MIN_KEEP, params->keep);
    if (!(params->look_ahead >= 0))
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "look_ahead must be 0 or more, not %g", params->look_ahead);
    if (!(params->pixel_aspect >= 1 / MAX_PIXEL_ASPECT && params->pixel_aspect <= MAX_PIXEL_ASPECT))
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "pixel_aspect must be %g to %g, not %g", 1 / MAX_PIXEL_ASPECT,
                           MAX_PIXEL_ASPECT, params->pixel_aspect);
    return SIFTCU_OK;
}

siftcu_status siftcu_stabiliser_create(siftcu_stabiliser **out, const siftcu_stabiliser_params *given,
                                       siftcu_error *err)
{
    SIFTCU_REQUIRE(out, err);
    *out = NULL;
    siftcu_stabiliser_params params = SIFTCU_STABILISER_DEFAULTS;
    SIFTCU_TRY(siftcu_adopt(&params, given, "siftcu_stabiliser_params", err));
    SIFTCU_TRY(check_params(&params, err));
    SIFTCU_TRY(siftcu_calloc(out, 1, sizeof **out, err));
    (*out)->params = params;
    (*out)->path.smoothing = params.lock ? LOCK_SMOOTHING : fmin(fmax(params.smoothing, MIN_SMOOTHING), MAX_SMOOTHING);
    return SIFTCU_OK;
}

void siftcu_stabiliser_destroy(siftcu_stabiliser *stabiliser)
{
    if (!stabiliser)
        return;
    siftcu_trails_uninit(&stabiliser->trails);
    free(stabiliser);
}

static waiting_frame *waiting_at(siftcu_stabiliser *stabiliser, int64_t frame)
{
    return &stabiliser->waiting[frame % SIFTCU_MAX_WINDOW];
}

/* The first frame may be at one end of the shake. A view in the middle of it has the whole margin on each side. */
static void centre_locked_view(siftcu_stabiliser *stabiliser)
{
    siftcu_path *path = &stabiliser->path;
    siftcu_vec2 shift = {0, 0};
    for (int i = 0; i < path->count; i++) {
        shift.x -= path->knots[i].target.amplitudes[SIFTCU_SHIFT_X] / (double)path->count;
        shift.y -= path->knots[i].target.amplitudes[SIFTCU_SHIFT_Y] / (double)path->count;
    }
    for (int i = 0; i < path->count; i++) {
        path->knots[i].target.amplitudes[SIFTCU_SHIFT_X] += shift.x;
        path->knots[i].target.amplitudes[SIFTCU_SHIFT_Y] += shift.y;
    }
    siftcu_lock_shift(&stabiliser->lock, &stabiliser->trails, shift);
}

static void plan(siftcu_stabiliser *stabiliser, bool shot_has_ended)
{
    siftcu_path *path = &stabiliser->path;
    if (stabiliser->params.lock && path->settled == 0 && stabiliser->lock.wait == 0)
        centre_locked_view(stabiliser);
    path->usual_step = stabiliser->pace.usual;
    siftcu_path_plan(path, &stabiliser->canvas, shot_has_ended);
    const int window = (int)(path->count - path->settled);
    stabiliser->planned = path->settled + (shot_has_ended ? window : siftcu_max(window / PLANS_PER_WINDOW, 1));
}

static void settle_oldest(siftcu_stabiliser *stabiliser, bool shot_has_ended)
{
    siftcu_path *path = &stabiliser->path;
    const waiting_frame *oldest = waiting_at(stabiliser, stabiliser->settled);
    if (oldest->has_knot && path->settled >= stabiliser->planned)
        plan(stabiliser, shot_has_ended);
    path->settled += oldest->has_knot;

    siftcu_steady_frame *frame = &stabiliser->ready[stabiliser->ready_count++];
    frame->frame = stabiliser->settled++;
    frame->time = oldest->time;
    frame->starts_shot = frame->frame == stabiliser->shot_start;
    siftcu_knot *knot = siftcu_path_knot(path, path->settled - 1);
    if (siftcu_make_mesh(frame, &stabiliser->canvas, &knot->correction)) {
        knot->is_limited = true;
        stabiliser->planned = path->settled;
    }
    frame->is_limited = knot->is_limited || knot->is_adrift;
}

static void end_shot(siftcu_stabiliser *stabiliser)
{
    stabiliser->planned = 0;
    while (stabiliser->settled < stabiliser->added)
        settle_oldest(stabiliser, true);
    stabiliser->shot_start = stabiliser->added;
}

static void start_shot(siftcu_stabiliser *stabiliser, siftcu_size picture)
{
    end_shot(stabiliser);
    stabiliser->canvas = siftcu_make_canvas(picture, &stabiliser->params);
    stabiliser->trails.count = 0;
    stabiliser->lock = (siftcu_lock){.to_view = SIFTCU_MAT3_IDENTITY};
    stabiliser->planned = stabiliser->path.settled = stabiliser->path.count = 0;
}

static bool starts_shot(const siftcu_stabiliser *stabiliser, const siftcu_tracked_frame *frame, siftcu_size picture)
{
    const siftcu_size last = stabiliser->canvas.picture;
    return stabiliser->shot_start == stabiliser->added || frame->status == SIFTCU_MOTION_FIRST ||
           frame->status == SIFTCU_MOTION_CUT || picture.width != last.width || picture.height != last.height;
}

static void add_knot(siftcu_stabiliser *stabiliser, const siftcu_tracked_frame *frame)
{
    siftcu_path *path = &stabiliser->path;
    const siftcu_canvas *canvas = &stabiliser->canvas;
    siftcu_frame_step steps[2] = {0};
    if (path->count > 0) {
        steps[0] = siftcu_path_knot(path, path->count - 1)->step;
        steps[1].is_known = frame->motion.found;
        steps[1].motion = siftcu_motion_on_canvas(canvas, frame->motion.matrix);
    }
    siftcu_pace_measure(&stabiliser->pace, canvas, steps);
    siftcu_trails_add(&stabiliser->trails, canvas, frame);

    siftcu_knot *knot = siftcu_path_knot(path, path->count++);
    knot->step = steps[1];
    knot->has_shake = steps[0].is_known && steps[1].is_known;
    if (knot->has_shake)
        siftcu_measure_shake(&knot->shake, canvas, &stabiliser->trails, steps);
    if (stabiliser->params.lock)
        knot->target = siftcu_lock_follow(&stabiliser->lock, canvas, &stabiliser->trails, &knot->step,
                                          knot->step.length * stabiliser->pace.usual);
    knot->is_adrift = stabiliser->lock.wait > 0;
}

static bool is_oldest_due(siftcu_stabiliser *stabiliser)
{
    const int64_t later = stabiliser->added - 1 - stabiliser->settled;
    if (later < 0)
        return false;
    const double waited = stabiliser->pace.clock - waiting_at(stabiliser, stabiliser->settled)->clock;
    const double rounding = 1e-6;
    return later >= SIFTCU_MAX_LOOK_AHEAD || waited >= stabiliser->params.look_ahead - rounding;
}

siftcu_status siftcu_stabiliser_add(siftcu_stabiliser *stabiliser, const siftcu_tracked_frame *frame,
                                    siftcu_size picture, double time, siftcu_error *err)
{
    SIFTCU_REQUIRE(stabiliser, err);
    SIFTCU_TRY(siftcu_check_tracked_on_host(frame, err));
    SIFTCU_TRY(siftcu_check_picture_size(picture, err));
    if (!isfinite(time))
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "a frame's time cannot be %g", time);
    if (stabiliser->taken < stabiliser->ready_count)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "the frames that are ready must be taken first");
    SIFTCU_TRY(siftcu_trails_reserve(&stabiliser->trails, frame, err));
    stabiliser->taken = stabiliser->ready_count = 0;

    const bool is_first = starts_shot(stabiliser, frame, picture);
    if (is_first)
        start_shot(stabiliser, picture);
    siftcu_pace_advance(&stabiliser->pace, time);
    const waiting_frame added = {time, stabiliser->pace.clock, is_first || frame->count > 0};
    *waiting_at(stabiliser, stabiliser->added++) = added;
    if (added.has_knot)
        add_knot(stabiliser, frame);
    while (is_oldest_due(stabiliser))
        settle_oldest(stabiliser, false);
    return SIFTCU_OK;
}

void siftcu_stabiliser_flush(siftcu_stabiliser *stabiliser)
{
    if (stabiliser)
        end_shot(stabiliser);
}

const siftcu_steady_frame *siftcu_stabiliser_next(siftcu_stabiliser *stabiliser)
{
    if (!stabiliser || stabiliser->taken == stabiliser->ready_count)
        return NULL;
    return &stabiliser->ready[stabiliser->taken++];
}
