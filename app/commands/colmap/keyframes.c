/* Of the frames at a good distance from the last keyframe, the sharpest becomes the next. */
#include "app/cli/progress.h"
#include "app/cli/report.h"
#include "app/commands/colmap/distance.h"
#include "app/commands/colmap/sources.h"
#include "app/commands/colmap/workspace.h"
#include "app/pipeline/frame_copy.h"
#include "video/encode/jpeg_writer.h"

#include <math.h>
#include <stdio.h>

/* The range of distances: wide enough to hold a sharp frame between the shakes of a hand. */
#define NEAREST 0.6
#define FARTHEST 1.2

#define MIN_POINTS 16 /* a frame with fewer could verify no pair */

typedef struct chooser {
    view_list *list;
    const char *folder;
    video_jpeg_writer writer;
    bool in_shot;
    double skipped; /* what the distance is taken to be at the last keyframe: more than 0 where a shot begins */
    distance_meter since_keyframe, since_best;
    frame_copy copies[2], *best, *spare;
    double best_sharpness; /* negative while there is no best */
} chooser;

static bool keep_best(chooser *choice)
{
    if (choice->best_sharpness < 0)
        return true;
    choice->best_sharpness = -1;
    choice->since_keyframe = choice->since_best;
    choice->skipped = 0;
    if (!view_list_wants_next(choice->list))
        return true;

    const video_frame *frame = &choice->best->frame;
    char name[32];
    snprintf(name, sizeof name, RESULTS_FRAME_NAME, frame->index);
    const view_source source = {
        .name = name,
        .camera = {.width = frame->width, .height = frame->height, .pixel_aspect = frame->pixel_aspect},
        .image = frame->image,
        .upscale = choice->list->opts->extraction.upscale,
    };
    return video_jpeg_writer_add(&choice->writer, frame, choice->folder, name) &&
           view_list_add(choice->list, choice->best->context, &source);
}

static bool consider(chooser *choice, const pipeline_step *step)
{
    frame_copy *copy = choice->spare;
    if (!frame_copy_take(copy, step))
        return false;
    const double sharpness = fmax(frame_copy_measure_sharpness(copy), 0);
    if (sharpness > choice->best_sharpness) {
        choice->best_sharpness = sharpness;
        choice->spare = choice->best;
        choice->best = copy;
        distance_start(&choice->since_best, step->tracked);
    }
    return true;
}

static bool measure(const chooser *choice, const pipeline_step *step, double *distance)
{
    if (!distance_measure(&choice->since_keyframe, step, distance))
        return false;
    *distance += choice->skipped;
    return true;
}

static bool take_step(chooser *choice, const pipeline_step *step)
{
    const siftcu_tracked_frame *tracked = step->tracked;
    choice->since_keyframe.motion = siftcu_chain_motion(choice->since_keyframe.motion, tracked);
    choice->since_best.motion = siftcu_chain_motion(choice->since_best.motion, tracked);
    if (choice->since_keyframe.motion.broken)
        choice->in_shot = false;
    if (tracked->count < MIN_POINTS)
        return true;
    if (!choice->in_shot) {
        if (!keep_best(choice))
            return false;
        choice->in_shot = true;
        choice->skipped = (NEAREST + FARTHEST) / 2;
        distance_start(&choice->since_keyframe, tracked);
    }
    double distance;
    if (!measure(choice, step, &distance))
        return false;
    if (distance > FARTHEST && choice->best_sharpness >= 0) {
        if (!keep_best(choice) || !measure(choice, step, &distance))
            return false;
    }
    if (distance < NEAREST)
        return true;
    return consider(choice, step);
}

bool views_from_video(view_list *list, pipeline *pipe, const char *folder)
{
    const frame_copy blank = {.context = pipeline_context(pipe)};
    chooser choice = {.list = list, .folder = folder, .copies = {blank, blank}, .best_sharpness = -1};
    choice.best = &choice.copies[0];
    choice.spare = &choice.copies[1];

    progress bar = progress_start(list->opts, pipeline_describe_input(pipe)->frames);
    bool ok = true;
    for (pipeline_step step; ok && pipeline_next(pipe, &step); progress_advance(&bar))
        ok = take_step(&choice, &step);
    ok = ok && !report_has_errors() && keep_best(&choice);

    view_list_finish(list);
    frame_copy_free(choice.best);
    frame_copy_free(choice.spare);
    const bool written = video_jpeg_writer_finish(&choice.writer);
    if (!written && !report_has_errors()) /* a full disk fails other writes too */
        report_error("cannot write a keyframe: %s", choice.writer.err.message);
    return written && ok;
}
