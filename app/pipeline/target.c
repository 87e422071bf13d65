#include "app/pipeline/target.h"

#include "app/cli/interrupt.h"

#include <stdio.h>
#include <stdlib.h>

bool target_load(job *work, siftcu_tracker *tracker)
{
    const char *name = work->opts->target;
    if (!name)
        return true;
    const video_source_params params = {
        .input = name, .frames_held = 1, .max_frames = 1, .host_only = true, .interrupted = interrupt_signal};
    video_source *source = NULL;
    const video_frame *frame = NULL;
    const bool read = video_source_open(&source, &params, &work->err) &&
                      video_source_attach(source, work->context, &work->err) &&
                      video_source_read(source, &frame, &work->err) == VIDEO_FRAME;
    const bool damaged = read && video_source_is_damaged(source);
    const bool loaded = read && !damaged && siftcu_tracker_set_target(tracker, &frame->image, &work->err) == SIFTCU_OK;
    video_source_close(source);
    if (damaged)
        work->err = (siftcu_error){"the file is damaged"};
    return loaded || job_fail_to_open(work, name);
}

static siftcu_status aim(siftcu_tracker *tracker, const target_choice *choice, siftcu_error *err)
{
    return siftcu_tracker_set_target(tracker, choice->cutting.pixels ? &choice->cutting : NULL, err);
}

bool target_restore(const target_choice *choice, job *work, siftcu_tracker *tracker)
{
    return choice->by_user ? job_check(work, 0, aim(tracker, choice, &work->err)) : target_load(work, tracker);
}

/* Copies from the region's first pixel to its last, so the rows keep their stride. */
static bool cut_out(siftcu_image *cutting, siftcu_context *context, const siftcu_image *frame,
                    const target_region *region, siftcu_error *err)
{
    const int pixel = siftcu_pixel_size(frame->format);
    const size_t bytes = (region->height - 1) * frame->stride + region->width * pixel;
    const uint8_t *first = (const uint8_t *)frame->pixels + region->top * frame->stride + region->left * pixel;
    void *copy = malloc(bytes);
    *cutting = *frame;
    cutting->pixels = copy;
    cutting->width = region->width;
    cutting->height = region->height;
    cutting->memory = SIFTCU_MEMORY_HOST;
    cutting->stream = NULL;
    if (!copy)
        snprintf(err->message, sizeof err->message, "out of memory");
    return copy && siftcu_copy(context, copy, first, bytes, err) == SIFTCU_OK;
}

bool target_choose(target_choice *choice, const job *work, siftcu_tracker *tracker, const siftcu_image *frame,
                   const target_region *region, siftcu_error *err)
{
    target_choice wanted = {.by_user = true};
    const bool chosen = (!region || cut_out(&wanted.cutting, work->context, frame, region, err)) &&
                        aim(tracker, &wanted, err) == SIFTCU_OK;
    target_free(chosen ? choice : &wanted);
    if (chosen)
        *choice = wanted;
    return chosen;
}

void target_free(const target_choice *choice)
{
    free((void *)choice->cutting.pixels);
}
