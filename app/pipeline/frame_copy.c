#include "app/pipeline/frame_copy.h"

#include "app/cli/report.h"

#define ROWS_MEASURED 128 /* a sample that ranks frames as the whole picture would */

void frame_copy_free(frame_copy *copy)
{
    if (copy->memory)
        siftcu_free(copy->context, SIFTCU_MEMORY_HOST, copy->memory);
    *copy = (frame_copy){.context = copy->context};
}

/* Points the planes at their copies. */
static bool download(frame_copy *copy, video_plane *planes, int count)
{
    siftcu_error err;
    size_t bytes = 0;
    for (int i = 0; i < count; i++)
        bytes += video_plane_bytes(planes[i]);
    if (bytes > copy->capacity) {
        frame_copy_free(copy);
        if (siftcu_alloc(copy->context, SIFTCU_MEMORY_HOST, bytes, &copy->memory, &err) != SIFTCU_OK)
            return report_error("%s", err.message);
        copy->capacity = bytes;
    }
    uint8_t *next = copy->memory;
    for (int i = 0; i < count; i++) {
        if (siftcu_copy(copy->context, next, planes[i].pixels, video_plane_bytes(planes[i]), &err) != SIFTCU_OK)
            return report_error("%s", err.message);
        planes[i].pixels = next;
        next += video_plane_bytes(planes[i]);
    }
    return true;
}

static siftcu_image image_of(video_plane plane)
{
    siftcu_image image = SIFTCU_IMAGE_DEFAULTS;
    image.pixels = plane.pixels;
    image.width = plane.width;
    image.height = plane.height;
    image.stride = plane.stride;
    return image;
}

bool frame_copy_take(frame_copy *copy, const pipeline_step *step)
{
    const video_frame *frame = step->frame;
    video_plane planes[4] = {frame->planes[0], frame->planes[1], frame->planes[2]};
    if (step->mask)
        planes[3] = (video_plane){(uint8_t *)step->mask->pixels, frame->width, frame->height, step->mask->stride};
    if (!download(copy, planes, step->mask ? 4 : 3))
        return false;

    copy->mask = image_of(planes[3]);
    copy->frame = *frame;
    copy->frame.memory = SIFTCU_MEMORY_HOST;
    copy->frame.stream = NULL;
    for (int i = 0; i < 3; i++)
        copy->frame.planes[i] = planes[i];
    siftcu_image *image = &copy->frame.image;
    *image = image_of(planes[0]);
    image->black = frame->black;
    image->white = frame->white;
    image->mask = step->mask ? &copy->mask : NULL;
    return true;
}

/* The determinant of the gradients' second moments, which falls with blur in any one direction. */
double frame_copy_measure_sharpness(const frame_copy *copy)
{
    const video_plane luma = copy->frame.planes[0];
    int64_t xx = 0, xy = 0, yy = 0;
    for (int y = 0; y + 1 < luma.height; y += luma.height / ROWS_MEASURED + 1) {
        const uint8_t *row = luma.pixels + y * luma.stride, *below = row + luma.stride;
        for (int x = 0; x + 1 < luma.width; x++) {
            const int64_t falling = below[x + 1] - row[x], rising = row[x + 1] - below[x];
            xx += falling * falling;
            xy += falling * rising;
            yy += rising * rising;
        }
    }
    return (double)xx * (double)yy - (double)xy * (double)xy;
}
