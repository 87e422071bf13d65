#include "app/pipeline/masks.h"

#include "app/cli/interrupt.h"
#include "app/cli/report.h"
#include "video/readers/sequence.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__attribute__((format(printf, 2, 3))) static bool fail(masks *set, const char *format, ...)
{
    char cause[sizeof(siftcu_error)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    set->work->failed = true;
    return report_error("%s: %s", set->work->opts->mask, cause);
}

static void free_slot(const masks *set, siftcu_image *slot)
{
    if (slot->pixels)
        siftcu_free(set->work->context, SIFTCU_MEMORY_DEVICE, (void *)slot->pixels);
    *slot = (siftcu_image)SIFTCU_IMAGE_DEFAULTS;
}

void masks_close(masks *set)
{
    video_source_close(set->source);
    for (int i = 0; i < set->slot_count; i++)
        free_slot(set, &set->slots[i]);
    free(set->slots);
}

void masks_limit(masks *set, int held)
{
    while (set->slot_count > held)
        free_slot(set, &set->slots[--set->slot_count]);
}

static bool upload(masks *set, const siftcu_image *mask)
{
    job *work = set->work;
    siftcu_image *slot = &set->slots[set->loaded++ % set->slot_count];
    const size_t bytes = video_image_bytes(mask);
    void *memory = (void *)slot->pixels;
    if (!memory || bytes != video_image_bytes(slot)) {
        free_slot(set, slot);
        if (siftcu_alloc(work->context, SIFTCU_MEMORY_DEVICE, bytes, &memory, &work->err) != SIFTCU_OK)
            return fail(set, "%s", work->err.message);
    }
    slot->pixels = memory;
    slot->width = mask->width;
    slot->height = mask->height;
    slot->stride = mask->stride;
    slot->memory = SIFTCU_MEMORY_DEVICE;
    if (siftcu_copy(work->context, memory, mask->pixels, bytes, &work->err) != SIFTCU_OK)
        return fail(set, "%s", work->err.message);
    return true;
}

/* Reports any failure. After a signal it fails, but the job does not. The frame must be released. */
static video_status read_picture(masks *set, int64_t index, const video_frame **frame)
{
    siftcu_error *err = &set->work->err;
    video_status status = VIDEO_FAILED;
    if (index == set->next_index || video_source_seek(set->source, (video_position){.index = index}, err))
        status = video_source_read(set->source, frame, err);
    set->next_index = index + 1;
    if (interrupt_signal())
        return VIDEO_FAILED;
    if (status == VIDEO_FAILED) {
        fail(set, "%s", err->message);
    } else if (video_source_is_damaged(set->source)) {
        const video_damage damage = video_source_finish(set->source);
        fail(set, "a mask is damaged%s%s", damage.cause.message[0] ? ": " : "", damage.cause.message);
    }
    return set->work->failed ? VIDEO_FAILED : status;
}

static bool load(masks *set, int64_t index)
{
    const video_frame *frame = NULL;
    const video_status status = read_picture(set, index, &frame);
    if (status == VIDEO_END)
        return fail(set, "too few masks: there is none for frame %" PRId64 ", counting from 0", index);
    if (status == VIDEO_FAILED || !upload(set, &frame->image))
        return false;
    video_source_release(set->source);
    return true;
}

/* Only reading tells whether a file has one picture: a GIF, for one, passes for a video. */
static bool load_if_fixed(masks *set)
{
    if (!load(set, 0))
        return false;
    const video_frame *second = NULL;
    const video_status status = read_picture(set, 1, &second);
    if (status == VIDEO_FRAME)
        video_source_release(set->source);
    if (status == VIDEO_END) {
        video_source_close(set->source);
        set->source = NULL;
    }
    return status != VIDEO_FAILED;
}

/* Masks go to frames by their order, so a gap in the numbers of either would shift all that follow, unless the other
 * has it too. Gives the file after the first such gap, or 0. */
static int find_gap(const video_sequence *files, const video_sequence *others)
{
    const bool by_order = !files->numbered && !others->numbered;
    for (int i = 1; i < files->count; i++) {
        const bool shared = by_order && video_sequence_step(files, i) == video_sequence_step(others, i);
        if (video_sequence_count_missing(files, i) > 0 && !shared)
            return i;
    }
    return 0;
}

static bool check_gaps(masks *set, const video_sequence *mask_files, const video_sequence *frame_files)
{
    int gap = find_gap(mask_files, frame_files);
    if (gap > 0)
        return fail(set, "a mask is missing: the numbers have a gap between %s and %s",
                    basename(mask_files->paths[gap - 1]), basename(mask_files->paths[gap]));
    /* A pattern's frames keep their numbers, and a mask for each frame shows that the gap is meant. */
    if (!frame_files->paths || frame_files->numbered || mask_files->count <= frame_files->count)
        return true;
    gap = find_gap(frame_files, mask_files);
    if (gap > 0)
        return fail(set, "there are more masks than frames, whose numbers have a gap between %s and %s",
                    basename(frame_files->paths[gap - 1]), basename(frame_files->paths[gap]));
    return true;
}

static bool check_numbers(masks *set)
{
    const options *opts = set->work->opts;
    if (opts->inputs[1]) /* only two masks are used */
        return true;
    siftcu_error *err = &set->work->err;
    video_sequence mask_files, frame_files = {0};
    bool listed = video_sequence_list(&mask_files, opts->mask, NULL, err);
    if (listed && video_is_sequence(opts->inputs[0], &opts->video))
        listed = video_sequence_list(&frame_files, opts->inputs[0], &opts->video, err);
    if (!listed)
        fail(set, "%s", err->message);
    const bool paired = listed && check_gaps(set, &mask_files, &frame_files);
    video_sequence_free(&mask_files);
    video_sequence_free(&frame_files);
    return paired;
}

bool masks_open(masks *set, job *work, int held)
{
    *set = (masks){.work = work};
    if (!work->opts->mask)
        return true;
    const bool is_sequence = video_is_sequence(work->opts->mask, NULL);
    if (is_sequence && !check_numbers(set))
        return false;
    const video_source_params params = {
        .input = work->opts->mask,
        .frames_held = 1,
        .host_only = true,
        .mask = true,
        .interrupted = interrupt_signal,
    };
    if (!video_source_open(&set->source, &params, &work->err) ||
        !video_source_attach(set->source, work->context, &work->err))
        return job_fail_to_open(work, params.input);
    set->slots = calloc(held, sizeof *set->slots);
    set->slot_count = set->slots ? held : 0;
    if (!set->slots)
        return fail(set, "out of memory");
    if (!is_sequence && !load_if_fixed(set))
        work->failed = true; /* also where a signal left no error */
    return !work->failed;
}

bool masks_attach(masks *set, int64_t index, siftcu_image *image)
{
    if (set->slot_count == 0)
        return true;
    if (set->source && !load(set, index))
        return false;
    const siftcu_image *mask = image->mask = &set->slots[(set->loaded - 1) % set->slot_count];
    if (mask->width == image->width && mask->height == image->height)
        return true;
    return fail(set, "the mask is %dx%d, but frame %" PRId64 " is %dx%d", mask->width, mask->height, index,
                image->width, image->height);
}
