/* The eight ways in which a stored picture can differ from the upright one. */
#ifndef VIDEO_PIXELS_ORIENTATION_H
#define VIDEO_PIXELS_ORIENTATION_H

#include "video/frame.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Where a plane's pixels are: (x, y) is at `first` + x x_step + y y_step. */
typedef struct video_samples {
    const uint8_t *first;
    ptrdiff_t x_step, y_step;
    int bytes; /* in a pixel, 1 to 4 */
} video_samples;

/* From FFmpeg's 3x3 display matrix, to the nearest quarter turn. */
video_orientation video_orientation_from_matrix(const int32_t *matrix);
void video_orientation_to_matrix(video_orientation orientation, int32_t *matrix);

/* From EXIF's tag, 1 to 8. Any other value is upright. */
video_orientation video_orientation_from_exif(uint32_t tag);

/* What turns the upright picture back into the stored one. */
video_orientation video_orientation_inverse(video_orientation orientation);

/* The same samples by their places in the upright plane, whose size this takes. */
video_samples video_turn_upright(video_samples stored, int width, int height, video_orientation orientation);

/* Copies them into a plane of that size. */
void video_gather(video_plane to, video_samples from);

/* The same in device memory, queued on a CUDA stream. Returns a cudaError_t. */
int video_gather_on_device(video_plane to, video_samples from, void *stream);

#ifdef __cplusplus
}
#endif

#endif
