#include "app/pictures.h"

/* COLMAP doubles a photograph of up to this many pixels a side. */
#define MAX_DOUBLED_SIDE 3200

siftcu_upscale pictures_choose_upscale(siftcu_upscale wanted, const video_frame *photograph)
{
    const bool is_small = photograph->width <= MAX_DOUBLED_SIDE && photograph->height <= MAX_DOUBLED_SIDE;
    return wanted == SIFTCU_UPSCALE_AUTO && is_small ? SIFTCU_UPSCALE_ON : wanted;
}

static bool submit(pictures *set, int input)
{
    job *work = &set->work;
    const video_frame *frame = set->frames[input] = job_read(work, input);
    if (!frame)
        return false;
    siftcu_image image = frame->image;
    if (!masks_attach(&set->masks, input, &image))
        return false;
    siftcu_extractor_params params = work->opts->extraction;
    if (video_source_describe(work->sources[input])->images)
        params.upscale = pictures_choose_upscale(params.upscale, frame);
    siftcu_extractor **extractor = &set->extractors[input];
    return job_check(work, input, siftcu_extractor_create(extractor, work->context, &params, &work->err)) &&
           job_check(work, input, siftcu_extractor_submit(*extractor, &image, &work->err));
}

bool pictures_extract(pictures *set, const options *opts)
{
    *set = (pictures){0};
    job *work = &set->work;
    if (!job_open(work, opts,
                  (video_source_params){.frames_held = 1, .max_frames = 1, .display = opts->picture != NULL}) ||
        !masks_open(&set->masks, work, 1))
        return false;
    for (int i = 0; i < OPTIONS_MAX_INPUTS && opts->inputs[i]; i++)
        if (!submit(set, i) ||
            !job_check(work, i, siftcu_extractor_wait(set->extractors[i], &set->features[i], &work->err)))
            return false;
    return true;
}

int pictures_close(pictures *set)
{
    for (int i = 0; i < OPTIONS_MAX_INPUTS; i++)
        siftcu_extractor_destroy(set->extractors[i]);
    masks_close(&set->masks);
    return job_close(&set->work);
}
