/* From the caller's image to the grey plane that the first octave starts from. */
#include "core/image.h"
#include "cpu/pyramid.h"

typedef struct grey_job {
    const siftcu_pyramid *pyramid;
    const siftcu_image *image;
    siftcu_scaling scaling;
} grey_job;

SIFTCU_INLINE void convert_as(float *restrict grey, const grey_job *job, int y, siftcu_format format)
{
    const uint8_t *row = (const uint8_t *)job->image->pixels + y * job->image->stride;
    const siftcu_scaling scaling = job->scaling;
    const int width = job->image->width;
    for (int x = 0; x < width; x++)
        grey[x] = siftcu_read_grey(row, x, format, scaling);
}

/* Each case is a loop of its own, with the format a constant. */
SIFTCU_CLONED static void convert_row(float *restrict grey, const grey_job *job, int y)
{
    switch (job->image->format) {
    case SIFTCU_FORMAT_GREY8:
        convert_as(grey, job, y, SIFTCU_FORMAT_GREY8);
        break;
    case SIFTCU_FORMAT_GREY16:
        convert_as(grey, job, y, SIFTCU_FORMAT_GREY16);
        break;
    case SIFTCU_FORMAT_GREY_FLOAT:
        convert_as(grey, job, y, SIFTCU_FORMAT_GREY_FLOAT);
        break;
    case SIFTCU_FORMAT_RGB8:
        convert_as(grey, job, y, SIFTCU_FORMAT_RGB8);
        break;
    case SIFTCU_FORMAT_BGR8:
        convert_as(grey, job, y, SIFTCU_FORMAT_BGR8);
        break;
    case SIFTCU_FORMAT_RGBA8:
        convert_as(grey, job, y, SIFTCU_FORMAT_RGBA8);
        break;
    case SIFTCU_FORMAT_BGRA8:
        convert_as(grey, job, y, SIFTCU_FORMAT_BGRA8);
        break;
    }
}

static void convert_rows(const void *argument, siftcu_task task)
{
    const grey_job *job = argument;
    const siftcu_plane grey = job->pyramid->grey;
    for (int y = task.first; y < task.end; y++) {
        convert_row(siftcu_plane_row(grey, y), job, y);
        siftcu_pad_row(siftcu_plane_row(grey, y), grey.width, grey.stride);
    }
}

void siftcu_cpu_grey(siftcu_pool *pool, const siftcu_pyramid *pyramid, const siftcu_image *image)
{
    const grey_job job = {pyramid, image, siftcu_scaling_of(siftcu_cpu_range(image))};
    siftcu_pool_run(pool, convert_rows, &job, pyramid->grey.height, siftcu_plane_grain(pyramid->grey, pool));
}
