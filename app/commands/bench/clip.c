#include "app/commands/bench/clip.h"

/* Enough frames for their content to vary, and few enough to be quick and to fit a small GPU. */
#define CUDA_FRAMES 60
#define CPU_FRAMES 6
#define MAX_BYTES ((size_t)1 << 30)

static bool add_copies(bench_clip *clip, job *work, const siftcu_image *image)
{
    const int index = clip->count++;
    for (siftcu_memory memory = SIFTCU_MEMORY_HOST; memory <= SIFTCU_MEMORY_DEVICE; memory++) {
        void *pixels = NULL;
        if (!job_check(work, 0, siftcu_alloc(work->context, memory, video_image_bytes(image), &pixels, &work->err)))
            return false;
        siftcu_image *copy = &clip->images[memory][index];
        *copy = *image;
        copy->pixels = pixels;
        copy->memory = memory;
        if (!job_check(work, 0,
                       siftcu_copy(work->context, pixels, image->pixels, video_image_bytes(image), &work->err)))
            return false;
    }
    return true;
}

static bool can_join(const bench_clip *clip, const siftcu_image *image)
{
    const siftcu_image *first = &clip->images[SIFTCU_MEMORY_HOST][0];
    return clip->count == 0 ||
           (image->width == first->width && image->height == first->height && image->format == first->format &&
            (clip->count + 1) * video_image_bytes(image) <= MAX_BYTES);
}

bool bench_clip_load(bench_clip *clip, job *work)
{
    *clip = (bench_clip){0};
    const int64_t usual = job_is_on_cuda(work) ? CUDA_FRAMES : CPU_FRAMES;
    const int64_t wanted = work->opts->frames ? work->opts->frames : usual;
    if (!masks_open(&clip->masks, work, BENCH_MAX_FRAMES))
        return false;
    while (clip->count < wanted && clip->count < BENCH_MAX_FRAMES) {
        const video_frame *frame = job_read(work, 0);
        if (!frame || !can_join(clip, &frame->image))
            break;
        siftcu_image image = frame->image;
        if (!masks_attach(&clip->masks, frame->index, &image) || !add_copies(clip, work, &image))
            break;
        video_source_release(work->sources[0]);
    }
    return !work->failed && clip->count > 0; /* a signal may come first */
}

void bench_clip_free(bench_clip *clip, const job *work)
{
    masks_close(&clip->masks);
    for (siftcu_memory memory = SIFTCU_MEMORY_HOST; memory <= SIFTCU_MEMORY_DEVICE; memory++)
        for (int i = 0; i < clip->count && clip->images[memory][i].pixels; i++)
            siftcu_free(work->context, memory, (void *)clip->images[memory][i].pixels);
}

const siftcu_image *bench_clip_image(const bench_clip *clip, siftcu_memory memory, int step)
{
    const int period = clip->count > 1 ? 2 * (clip->count - 1) : 1;
    const int phase = step % period;
    return &clip->images[memory][phase < clip->count ? phase : period - phase];
}
