#include "app/pipeline/masks.h"

#include "app/cli/interrupt.h"
#include "app/cli/report.h"
#include "app/pipeline/mask_levels.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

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

static size_t pixels_of(const siftcu_image *image)
{
    return (size_t)image->width * image->height;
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
    free(set->scratch);
}

static bool make_room(masks *set, siftcu_image *slot, const siftcu_image *picture)
{
    const size_t pixels = pixels_of(picture);
    if (pixels > set->scratch_pixels) {
        free(set->scratch);
        set->scratch = malloc(pixels * (sizeof(uint16_t) + sizeof(uint8_t)));
        set->scratch_pixels = set->scratch ? pixels : 0;
    }
    if (!set->scratch)
        return fail(set, "out of memory");
    if (pixels != pixels_of(slot)) {
        free_slot(set, slot);
        void *memory = NULL;
        if (siftcu_alloc(set->work->context, SIFTCU_MEMORY_DEVICE, pixels, &memory, &set->work->err) != SIFTCU_OK)
            return fail(set, "%s", set->work->err.message);
        slot->pixels = memory;
    }
    slot->stride = slot->width = picture->width;
    slot->height = picture->height;
    slot->memory = SIFTCU_MEMORY_DEVICE;
    return true;
}

static bool upload(masks *set, const siftcu_image *picture)
{
    siftcu_image *slot = &set->slots[set->loaded % set->slot_count];
    if (!make_room(set, slot, picture))
        return false;
    const size_t pixels = pixels_of(picture);
    uint8_t *mask = (uint8_t *)set->scratch + pixels * sizeof(uint16_t);
    mask_from_picture(picture, set->scratch, mask);
    set->loaded++;
    return siftcu_copy(set->work->context, (void *)slot->pixels, mask, pixels, &set->work->err) == SIFTCU_OK ||
           fail(set, "%s", set->work->err.message);
}

/* Reports any failure. After a signal it fails, but the job does not. The frame must be released. */
static video_status read_picture(masks *set, int64_t index, const video_frame **frame)
{
    siftcu_error *err = &set->work->err;
    const bool placed =
        index == set->next_index || video_source_seek(set->source, (video_position){.index = index}, err);
    const video_status status = placed ? video_source_read(set->source, frame, err) : VIDEO_FAILED;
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
    struct stat file;
    if (stat(set->work->opts->mask, &file) == 0 && S_ISDIR(file.st_mode))
        return true;
    const video_frame *second = NULL;
    const video_status status = load(set, 0) ? read_picture(set, 1, &second) : VIDEO_FAILED;
    if (status == VIDEO_FRAME)
        video_source_release(set->source);
    if (status == VIDEO_END) {
        video_source_close(set->source);
        set->source = NULL;
    }
    return status != VIDEO_FAILED;
}

bool masks_open(masks *set, job *work, int held)
{
    *set = (masks){.work = work};
    if (!work->opts->mask)
        return true;
    const video_source_params params = {
        .input = work->opts->mask,
        .frames_held = 1,
        .host_only = true,
        .alpha = true,
        .interrupted = interrupt_signal,
    };
    if (!video_source_open(&set->source, &params, &work->err) ||
        !video_source_attach(set->source, work->context, &work->err))
        return job_fail_to_open(work, params.input);
    set->slots = calloc(held, sizeof *set->slots);
    set->slot_count = set->slots ? held : 0;
    work->failed |= !(set->slots ? load_if_fixed(set) : fail(set, "out of memory"));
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
