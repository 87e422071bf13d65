#include "app/commands/stabilise/warped_picture.h"

#include <sys/param.h>

#define ROW_ALIGNMENT 64

static ptrdiff_t stride_of(const video_native *native, int plane)
{
    return roundup((ptrdiff_t)native->planes[plane].width * video_sample_bytes(native), ROW_ALIGNMENT);
}

size_t warped_picture_bytes(const video_native *native)
{
    size_t bytes = 0;
    for (int i = 0; i < native->count; i++)
        bytes += (size_t)stride_of(native, i) * native->planes[i].height;
    return bytes;
}

static bool lay_out(warped_picture *picture, siftcu_context *context, const video_native *native, siftcu_error *err)
{
    const size_t bytes = warped_picture_bytes(native);
    if (bytes > picture->capacity) {
        siftcu_free(context, SIFTCU_MEMORY_HOST, picture->pixels);
        picture->pixels = NULL;
        picture->capacity = 0;
        if (siftcu_alloc(context, SIFTCU_MEMORY_HOST, bytes, &picture->pixels, err) != SIFTCU_OK)
            return false;
        picture->capacity = bytes;
    }
    picture->result = *native;
    uint8_t *next = picture->pixels;
    for (int i = 0; i < native->count; i++) {
        video_plane *plane = &picture->result.planes[i];
        plane->pixels = next;
        plane->stride = stride_of(native, i);
        next += plane->stride * plane->height;
    }
    return true;
}

static siftcu_warp_plane describe_plane(const video_frame *frame, const video_native *result, int plane)
{
    const video_native *native = &frame->native;
    const video_plane *from = &native->planes[plane], *to = &result->planes[plane];
    const siftcu_vec2 chroma_step = {1 << native->chroma_shift_x, 1 << native->chroma_shift_y};
    return (siftcu_warp_plane){
        .from = from->pixels,
        .to = to->pixels,
        .from_stride = from->stride,
        .to_stride = to->stride,
        .from_memory = frame->memory,
        .to_memory = SIFTCU_MEMORY_HOST,
        .width = from->width,
        .height = from->height,
        .channels = 1,
        .bits = native->bits,
        .shift = native->shift,
        .step = plane > 0 ? chroma_step : (siftcu_vec2){1, 1},
        .origin = plane > 0 ? native->chroma_origin : (siftcu_vec2){0, 0},
    };
}

/* Every so many rows, from the field's own. */
static siftcu_warp_plane take_field(siftcu_warp_plane plane, int field, int fields)
{
    plane.from = (const uint8_t *)plane.from + field * plane.from_stride;
    plane.to = (uint8_t *)plane.to + field * plane.to_stride;
    plane.from_stride *= fields;
    plane.to_stride *= fields;
    plane.height = (plane.height - field + fields - 1) / fields;
    plane.origin.y += field * plane.step.y;
    plane.step.y *= fields;
    return plane;
}

/* The fields of an interlaced picture are of different moments, so a filter must not mix them. */
bool warped_picture_start(warped_picture *picture, siftcu_context *context, const video_frame *frame,
                          const siftcu_mesh *mesh, siftcu_error *err)
{
    const video_native *native = &frame->native;
    if (!lay_out(picture, context, native, err))
        return false;
    const int fields = native->fields == VIDEO_PROGRESSIVE ? 1 : WARPED_PICTURE_FIELDS;
    for (int field = 0; field < fields; field++) {
        siftcu_warper **warper = &picture->warpers[field];
        siftcu_warp_plane planes[SIFTCU_MAX_PLANES];
        for (int i = 0; i < native->count; i++)
            planes[i] = take_field(describe_plane(frame, &picture->result, i), field, fields);
        if ((!*warper && siftcu_warper_create(warper, context, err) != SIFTCU_OK) ||
            siftcu_warper_submit(*warper, mesh, planes, native->count, frame->stream, err) != SIFTCU_OK)
            return false;
    }
    return true;
}

bool warped_picture_wait(warped_picture *picture, siftcu_error *err)
{
    for (int field = 0; field < WARPED_PICTURE_FIELDS; field++)
        if (picture->warpers[field] && siftcu_warper_wait(picture->warpers[field], err) != SIFTCU_OK)
            return false;
    return true;
}

void warped_picture_free(warped_picture *picture, siftcu_context *context)
{
    for (int field = 0; field < WARPED_PICTURE_FIELDS; field++)
        siftcu_warper_destroy(picture->warpers[field]);
    siftcu_free(context, SIFTCU_MEMORY_HOST, picture->pixels);
}
