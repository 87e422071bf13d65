#include "app/pipeline/frame_copy.h"

#include "app/cli/report.h"

#define ROWS_MEASURED 128 /* a sample that ranks frames as the whole picture would */

void frame_copy_free(frame_copy *copy)
{
    video_block_free(&copy->block, copy->context, SIFTCU_MEMORY_HOST);
    *copy = (frame_copy){.context = copy->context};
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
        planes[3] = video_image_rows(step->mask);
    siftcu_error err;
    if (video_block_download(&copy->block, copy->context, planes, step->mask ? 4 : 3, &err) != SIFTCU_OK)
        return report_error("%s", err.message);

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
