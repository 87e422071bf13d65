#include "app/pipeline/pictures.h"

#include "app/cli/report.h"

#include <inttypes.h>

siftcu_upscale pictures_choose_upscale(siftcu_upscale wanted)
{
    return wanted == SIFTCU_UPSCALE_AUTO ? SIFTCU_UPSCALE_PHOTO : wanted;
}

static void note_choice_of_frame(const job *work, int input, const video_frame *frame)
{
    if (!video_source_describe(work->sources[input])->images && work->opts->video.start == 0)
        report_note("%s is read as a video, so this uses its frame %" PRId64 "; --start chooses another",
                    work->opts->inputs[input], frame->index);
}

static bool submit(pictures *set, int input)
{
    job *work = &set->work;
    const video_frame *frame = set->frames[input] = job_read(work, input);
    if (!frame)
        return false;
    siftcu_image image = frame->image;
    if (!masks_attach(&set->masks, work->opts->inputs[1] ? input : frame->index, &image))
        return false;
    note_choice_of_frame(work, input, frame);
    siftcu_extractor_params params = work->opts->extraction;
    if (video_source_describe(work->sources[input])->images)
        params.upscale = pictures_choose_upscale(params.upscale);
    siftcu_extractor **extractor = &set->extractors[input];
    return job_check(work, input, siftcu_extractor_create(extractor, work->context, &params, &work->err)) &&
           job_check(work, input, siftcu_extractor_submit(*extractor, &image, &work->err));
}

bool pictures_extract(pictures *set, const options *opts)
{
    *set = (pictures){0};
    job *work = &set->work;
    const video_source_params source = {.frames_held = 1, .max_frames = 1, .display = opts->picture != NULL};
    bool sound = job_open(work, opts, source) && masks_open(&set->masks, work, 1);
    for (int i = 0; sound && i < OPTIONS_MAX_INPUTS && opts->inputs[i]; i++)
        sound = submit(set, i) &&
                job_check(work, i, siftcu_extractor_wait(set->extractors[i], &set->features[i], &work->err));
    work->failed = !sound; /* also where a signal left no error */
    return sound;
}

int pictures_close(pictures *set)
{
    for (int i = 0; i < OPTIONS_MAX_INPUTS; i++)
        siftcu_extractor_destroy(set->extractors[i]);
    masks_close(&set->masks);
    return job_close(&set->work);
}
