#include "app/pipeline/target.h"

#include "app/cli/interrupt.h"

#include <stdio.h>
#include <stdlib.h>

static bool load(job *work, siftcu_tracker *tracker, int64_t id, const char *name)
{
    const video_source_params params = {
        .input = name, .frames_held = 1, .max_frames = 1, .host_only = true, .interrupted = interrupt_signal};
    video_source *source = NULL;
    const video_frame *frame = NULL;
    const bool read = video_source_open(&source, &params, &work->err) &&
                      video_source_attach(source, work->context, &work->err) &&
                      video_source_read(source, &frame, &work->err) == VIDEO_FRAME;
    const bool damaged = read && video_source_is_damaged(source);
    const bool loaded =
        read && !damaged && siftcu_tracker_add_target(tracker, id, &frame->image, &work->err) == SIFTCU_OK;
    video_source_close(source);
    if (damaged)
        work->err = (siftcu_error){"the file is damaged"};
    if (!loaded)
        return job_fail_to_open(work, name);
    return true;
}

bool target_load(job *work, siftcu_tracker *tracker, const surface_choices *surfaces)
{
    for (int i = 0; i < surfaces->count; i++) {
        const surface_choice *surface = &surfaces->items[i];
        if (surface->target && !load(work, tracker, surface->id, surface->target))
            return false;
    }
    return true;
}

static siftcu_status set_target(siftcu_tracker *tracker, const target_choice *choice, siftcu_error *err)
{
    return siftcu_tracker_set_target(tracker, choice->crop.pixels ? &choice->crop : NULL, err);
}

bool target_restore(const target_choice *choice, job *work, siftcu_tracker *tracker)
{
    return !choice->by_user || job_check(work, 0, set_target(tracker, choice, &work->err));
}

/* Copies from the region's first pixel to its last, so the rows keep their stride. */
static bool copy_crop(siftcu_image *crop, siftcu_context *context, const siftcu_image *frame,
                      const target_region *region, siftcu_error *err)
{
    const int pixel = siftcu_pixel_size(frame->format);
    const size_t bytes = (region->height - 1) * frame->stride + region->width * pixel;
    const uint8_t *first = (const uint8_t *)frame->pixels + region->top * frame->stride + region->left * pixel;
    void *copy = malloc(bytes);
    *crop = *frame;
    crop->pixels = copy;
    crop->width = region->width;
    crop->height = region->height;
    crop->memory = SIFTCU_MEMORY_HOST;
    crop->stream = NULL;
    if (!copy) {
        snprintf(err->message, sizeof err->message, "out of memory");
        return false;
    }
    return siftcu_copy(context, copy, first, bytes, err) == SIFTCU_OK;
}

bool target_choose(target_choice *choice, const job *work, siftcu_tracker *tracker, const siftcu_image *frame,
                   const target_region *region, siftcu_error *err)
{
    target_choice wanted = {.by_user = true};
    const bool chosen = (!region || copy_crop(&wanted.crop, work->context, frame, region, err)) &&
                        set_target(tracker, &wanted, err) == SIFTCU_OK;
    if (!chosen) {
        target_free(&wanted);
        return false;
    }
    target_free(choice);
    *choice = wanted;
    return true;
}

void target_free(const target_choice *choice)
{
    free((void *)choice->crop.pixels);
}
