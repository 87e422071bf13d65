/* Of the frames at a good distance from the last keyframe, the sharpest becomes the next. */
#include "app/cli/progress.h"
#include "app/cli/report.h"
#include "app/commands/colmap/shots.h"
#include "app/commands/colmap/sources.h"
#include "app/commands/colmap/workspace.h"
#include "app/pipeline/frame_copy.h"
#include "app/pipeline/pictures.h"
#include "video/encode/jpeg_writer.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* The range of steps: wide enough to hold a sharp frame between the shakes of a hand. */
#define NEAREST 0.6
#define FARTHEST 1.2

#define MIN_POINTS 16 /* a frame with fewer could verify no pair */

/* A short or slow video has little distance to cover, but the mapper's points and their accuracy grow with the views
 * all the same. It gets about so many, if that leaves a few frames to choose each from. */
#define USUAL_KEYFRAMES 30
#define MIN_INTERVAL 3

#define CANDIDATES_PER_IMAGE 2.0 /* for --images, so that pauses still leave enough */

#define TURNED_BACK 0.03      /* a fall in the distance from a milestone that is no noise */
#define SUDDEN_LOSS 0.02      /* of a milestone's tracks, in one frame */
#define STEPS_AFTER_PAUSE 0.3 /* so that a keyframe that is overdue is still chosen from several frames */

/* A frame that later ones are measured from. */
typedef struct reference {
    double number; /* among the frames that have come */
    double along;  /* the distance that the camera had covered */
    int count;
    siftcu_track_point points[SIFTCU_PATH_POINTS];
    siftcu_motion_chain motion; /* to the latest frame */
    siftcu_baseline baseline;   /* likewise, of a milestone that has been measured from */
} reference;

typedef struct chooser {
    view_list *list;
    const char *folder;
    int64_t frames; /* that the video is expected to have; 0 if unknown */
    int64_t number; /* of the latest, which does not count any that were lost */
    video_jpeg_writer writer;
    bool in_shot;
    double head_start; /* in steps, so that a shot's first keyframe is near its beginning */
    double along;
    reference keyframe, best, milestone;
    frame_copy copies[2], *best_copy, *spare;
    double best_sharpness; /* negative while there is no best */
} chooser;

static void refer_to(reference *from, const chooser *choice, const pipeline_step *step)
{
    *from =
        (reference){(double)choice->number, choice->along, step->tracked->count, .motion = SIFTCU_MOTION_CHAIN_START};
    memcpy(from->points, step->tracked->points, from->count * sizeof *from->points);
}

static bool measure_from(const reference *from, const pipeline_step *step, siftcu_baseline *baseline)
{
    const siftcu_tracked_frame earlier = {.count = from->count, .points = from->points};
    const siftcu_size size = {step->frame->width, step->frame->height};
    siftcu_error err;
    if (siftcu_measure_baseline(&earlier, step->tracked, from->motion.to_current, size, baseline, &err) != SIFTCU_OK)
        return report_error("%s", err.message);
    return true;
}

/* The nearest tracks have the most parallax and end first, so their loss would pass for a pause. The shift is a median,
 * and tells how far the distance should have grown. */
static double distance_lost(const siftcu_baseline *before, const siftcu_baseline *now)
{
    if (before->tracks == 0 || before->stationary || now->ended - before->ended < SUDDEN_LOSS * before->tracks)
        return 0;
    return fmax(fmin(before->distance * now->shift / before->shift, FARTHEST) - now->distance, 0);
}

/* Short distances are mostly noise, and would not add up, so the way is measured from milestones far apart. */
static bool travel(chooser *choice, const pipeline_step *step)
{
    siftcu_baseline baseline;
    if (!measure_from(&choice->milestone, step, &baseline))
        return false;
    choice->milestone.along += distance_lost(&choice->milestone.baseline, &baseline);
    choice->milestone.baseline = baseline;
    const double reached = choice->milestone.along + fmin(baseline.distance, FARTHEST);
    choice->along = fmax(choice->along, reached);
    if (baseline.distance >= 1 || reached < choice->along - TURNED_BACK)
        refer_to(&choice->milestone, choice, step);
    return true;
}

/* The most frames to a step, while the camera moves. A video of unknown length is probably half over, but for --images
 * there must be enough even if it ends now. */
static double choose_interval(const chooser *choice)
{
    const double least_frames = fmax((double)choice->frames, (double)choice->number);
    const double likely_frames = choice->frames > 0 ? least_frames : 2 * least_frames;
    const double usual = fmax(likely_frames / USUAL_KEYFRAMES, MIN_INTERVAL);
    const int images = choice->list->opts->images;
    return images > 0 ? fmin(usual, least_frames / (CANDIDATES_PER_IMAGE * images)) : usual;
}

/* Since the last keyframe. A step is a distance of 1 or an interval of frames, whichever comes first. */
static bool count_steps(chooser *choice, const pipeline_step *step, double *steps)
{
    reference *from = &choice->keyframe;
    siftcu_baseline baseline;
    if (!measure_from(from, step, &baseline))
        return false;
    const double number = (double)choice->number, interval = choose_interval(choice);
    if (baseline.stationary)
        from->number = fmax(from->number, number - STEPS_AFTER_PAUSE * interval);
    const double due = baseline.stationary ? 0 : (number - from->number) / interval;
    *steps = choice->head_start + fmax(baseline.distance, due);
    return true;
}

static bool keep_best(chooser *choice)
{
    if (choice->best_sharpness < 0)
        return true;
    choice->best_sharpness = -1;
    choice->keyframe = choice->best;
    choice->head_start = 0;
    if (!view_list_wants_next(choice->list, choice->keyframe.along))
        return true;

    const video_frame *frame = &choice->best_copy->frame;
    char name[32];
    snprintf(name, sizeof name, RESULTS_FRAME_NAME, frame->index);
    const view_source source = {
        .name = name,
        .frame = (int64_t)choice->keyframe.number,
        .camera = {.width = frame->width, .height = frame->height, .pixel_aspect = frame->pixel_aspect},
        .image = frame->image,
        .upscale = pictures_choose_upscale(choice->list->opts->extraction.upscale),
        .along = choice->keyframe.along,
    };
    return video_jpeg_writer_add(&choice->writer, frame, choice->folder, name) &&
           view_list_add(choice->list, choice->best_copy->context, &source);
}

static bool consider(chooser *choice, const pipeline_step *step)
{
    frame_copy *copy = choice->spare;
    if (!frame_copy_take(copy, step))
        return false;
    const double sharpness = fmax(frame_copy_measure_sharpness(copy), 0);
    if (sharpness > choice->best_sharpness) {
        choice->best_sharpness = sharpness;
        choice->spare = choice->best_copy;
        choice->best_copy = copy;
        refer_to(&choice->best, choice, step);
    }
    return true;
}

static bool begin_shot(chooser *choice, const pipeline_step *step)
{
    if (!keep_best(choice))
        return false;
    choice->in_shot = true;
    choice->head_start = (NEAREST + FARTHEST) / 2;
    choice->along++;
    refer_to(&choice->keyframe, choice, step);
    choice->milestone = choice->keyframe;
    return true;
}

static bool take_step(chooser *choice, const pipeline_step *step)
{
    const siftcu_tracked_frame *tracked = step->tracked;
    choice->keyframe.motion = siftcu_chain_motion(choice->keyframe.motion, tracked);
    choice->best.motion = siftcu_chain_motion(choice->best.motion, tracked);
    choice->milestone.motion = siftcu_chain_motion(choice->milestone.motion, tracked);
    if (choice->keyframe.motion.broken)
        choice->in_shot = false;
    if (tracked->count < MIN_POINTS)
        return true;
    if ((!choice->in_shot && !begin_shot(choice, step)) || !travel(choice, step))
        return false;
    if (choose_interval(choice) <= 1)
        return consider(choice, step) && keep_best(choice);
    double steps;
    if (!count_steps(choice, step, &steps))
        return false;
    if (steps > FARTHEST && choice->best_sharpness >= 0) {
        if (!keep_best(choice) || !count_steps(choice, step, &steps))
            return false;
    }
    if (steps < NEAREST)
        return true;
    return consider(choice, step);
}

bool views_from_video(view_list *list, pipeline *pipe, const char *folder)
{
    const frame_copy blank = {.context = pipeline_context(pipe)};
    chooser choice = {.list = list, .folder = folder, .copies = {blank, blank}, .best_sharpness = -1};
    choice.best_copy = &choice.copies[0];
    choice.spare = &choice.copies[1];

    progress bar = progress_start(list->opts, pipeline_describe_input(pipe)->frames);
    choice.frames = bar.total;
    shot_finder shots = {.list = list, .context = blank.context};
    bool ok = true;
    for (pipeline_step step; ok && pipeline_next(pipe, &step); progress_advance(&bar)) {
        ok = shots_add_frame(&shots, &step) && take_step(&choice, &step);
        choice.number++;
    }
    ok = ok && !report_has_errors() && keep_best(&choice);

    view_list_finish(list);
    ok = ok && (list->count < 2 || shots_describe_views(&shots));
    siftcu_solver_destroy(shots.solver);
    frame_copy_free(choice.best_copy);
    frame_copy_free(choice.spare);
    const bool written = video_jpeg_writer_finish(&choice.writer);
    if (!written && !report_has_errors()) /* a full disk fails other writes too */
        report_error("cannot write a keyframe: %s", choice.writer.err.message);
    return written && ok;
}
