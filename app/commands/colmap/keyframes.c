/* Of the frames at a good baseline from the last keyframe, the sharpest becomes the next. */
#include "app/cli/progress.h"
#include "app/cli/report.h"
#include "app/commands/colmap/baseline.h"
#include "app/commands/colmap/sources.h"
#include "app/commands/colmap/still.h"
#include "app/commands/colmap/workspace.h"
#include "video/encode/jpeg_writer.h"

#include <math.h>
#include <stdio.h>

#define NEAREST 0.6
#define FARTHEST 1.2
#define LEAST_POINTS 16

typedef struct chooser {
    view_list *list;
    const char *folder;
    video_jpeg_writer writer;
    bool in_shot;
    double skipped; /* what the baseline is taken to be at the last keyframe: more than 0 where a shot begins */
    baseline since_keyframe, since_best;
    still stills[2], *best, *spare;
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
    snprintf(name, sizeof name, KEYFRAME_NAME, frame->index);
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
    still *copy = choice->spare;
    if (!still_take(copy, step))
        return false;
    const double sharpness = fmax(still_measure_sharpness(copy), 0);
    if (sharpness > choice->best_sharpness) {
        choice->best_sharpness = sharpness;
        choice->spare = choice->best;
        choice->best = copy;
        baseline_start(&choice->since_best, step->tracked, step->frame->width, step->frame->height);
    }
    return true;
}

static double measure(const chooser *choice, const pipeline_step *step)
{
    return choice->skipped + baseline_measure(&choice->since_keyframe, step->tracked);
}

static bool take_step(chooser *choice, const pipeline_step *step)
{
    const siftcu_tracked_frame *tracked = step->tracked;
    if (tracked->status == SIFTCU_MOTION_OK) {
        baseline_follow(&choice->since_keyframe, tracked);
        baseline_follow(&choice->since_best, tracked);
    } else if (tracked->status != SIFTCU_MOTION_LOST) {
        choice->in_shot = false;
    }
    if (tracked->count < LEAST_POINTS)
        return true;
    if (!choice->in_shot) {
        if (!keep_best(choice))
            return false;
        choice->in_shot = true;
        choice->skipped = (NEAREST + FARTHEST) / 2;
        baseline_start(&choice->since_keyframe, tracked, step->frame->width, step->frame->height);
    }
    double distance = measure(choice, step);
    if (distance > FARTHEST && choice->best_sharpness >= 0) {
        if (!keep_best(choice))
            return false;
        distance = measure(choice, step);
    }
    return distance < NEAREST || consider(choice, step);
}

bool views_from_video(view_list *list, pipeline *pipe, const char *folder)
{
    const still blank = {.context = pipeline_context(pipe)};
    chooser choice = {.list = list, .folder = folder, .stills = {blank, blank}, .best_sharpness = -1};
    choice.best = &choice.stills[0];
    choice.spare = &choice.stills[1];

    progress bar = progress_start(list->opts, pipeline_describe_input(pipe)->frames);
    bool sound = true;
    for (pipeline_step step; sound && pipeline_next(pipe, &step); progress_advance(&bar))
        sound = take_step(&choice, &step);
    sound = sound && !report_has_errors() && keep_best(&choice);

    view_list_finish(list);
    still_free(choice.best);
    still_free(choice.spare);
    const bool written = video_jpeg_writer_finish(&choice.writer);
    if (!written && !report_has_errors()) /* a full disk fails other writes too */
        report_error("cannot write a keyframe: %s", choice.writer.err.message);
    return written && sound;
}
