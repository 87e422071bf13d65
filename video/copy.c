/* Copies a siftcu_video's last frame into the caller's memory. */
#include "video/video_state.h"

#include "core/arguments.h"
#include "video/pixels/tone_map.h"

#include <libavutil/imgutils.h>

/* Points planes of the frame at host memory, which holds until the next call. */
static siftcu_status bring_to_host(siftcu_video *video, const video_frame *frame, video_plane *planes, int count,
                                   siftcu_error *err)
{
    if (frame->memory == SIFTCU_MEMORY_HOST)
        return SIFTCU_OK;
    SIFTCU_TRY(siftcu_wait_for_stream(video->context, frame->stream, err));
    return video_block_download(&video->download, video->context, planes, count, err);
}

static siftcu_status fetch_image(siftcu_video *video, const video_frame *frame, video_plane *rows, siftcu_error *err)
{
    *rows = video_image_rows(&frame->image);
    return bring_to_host(video, frame, rows, 1, err);
}

siftcu_status siftcu_video_copy(siftcu_video *video, void *pixels, siftcu_error *err)
{
    const video_loan *last;
    SIFTCU_TRY(video_find_last_frame(video, &last, err));
    SIFTCU_REQUIRE(pixels, err);
    video_plane rows;
    SIFTCU_TRY(fetch_image(video, last->whole, &rows, err));
    av_image_copy_plane(pixels, rows.width, rows.pixels, (int)rows.stride, rows.width, rows.height);
    return SIFTCU_OK;
}

/* Going by way of YUV would round them. */
static siftcu_status copy_own_colours(siftcu_video *video, const video_frame *frame, uint8_t *rgb, siftcu_error *err)
{
    video_plane rows;
    SIFTCU_TRY(fetch_image(video, frame, &rows, err));
    const siftcu_format format = frame->image.format;
    const int step = siftcu_pixel_size(format),
              red = format == SIFTCU_FORMAT_BGR8 || format == SIFTCU_FORMAT_BGRA8 ? 2 : 0;
    for (int y = 0; y < rows.height; y++)
        for (int x = 0; x < rows.width; x += step) {
            const uint8_t *pixel = rows.pixels + y * rows.stride + x;
            *rgb++ = pixel[red];
            *rgb++ = pixel[1];
            *rgb++ = pixel[2 - red];
        }
    return SIFTCU_OK;
}

siftcu_status siftcu_video_copy_rgb(siftcu_video *video, uint8_t *pixels, siftcu_error *err)
{
    const video_loan *last;
    SIFTCU_TRY(video_find_last_frame(video, &last, err));
    SIFTCU_REQUIRE(pixels, err);
    if (!video->params.colour)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "the video was opened without colour");
    video_frame frame = *last->whole;
    if (frame.image.format >= SIFTCU_FORMAT_RGB8 && !video_tone_map_for(&frame))
        return copy_own_colours(video, &frame, pixels, err);
    SIFTCU_TRY(bring_to_host(video, &frame, frame.planes, 3, err));
    video_convert_to_rgb(&frame, pixels);
    return SIFTCU_OK;
}
