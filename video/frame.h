/* A decoded picture, upright, where the back end wants it. */
#ifndef VIDEO_FRAME_H
#define VIDEO_FRAME_H

#include "siftcu.h"

typedef enum video_matrix { VIDEO_MATRIX_BT601, VIDEO_MATRIX_BT709, VIDEO_MATRIX_BT2020 } video_matrix;
typedef enum video_primaries { VIDEO_PRIMARIES_BT709, VIDEO_PRIMARIES_P3, VIDEO_PRIMARIES_BT2020 } video_primaries;
typedef enum video_transfer { VIDEO_TRANSFER_SDR, VIDEO_TRANSFER_PQ, VIDEO_TRANSFER_HLG } video_transfer;

/* Transposing comes first, so the flips are along the upright picture's axes. */
typedef struct video_orientation {
    bool transpose, flip_x, flip_y;
} video_orientation;

typedef struct video_plane {
    uint8_t *pixels; /* the top-left sample */
    int width, height;
    ptrdiff_t stride; /* bytes from a row to the next */
} video_plane;

/* From its first sample to its last, if its width counts bytes. */
static inline size_t video_plane_bytes(video_plane plane)
{
    return (size_t)plane.stride * (plane.height - 1) + plane.width;
}

/* Its width counts bytes. */
static inline video_plane video_image_rows(const siftcu_image *image)
{
    const int width = image->width * siftcu_pixel_size(image->format);
    return (video_plane){(uint8_t *)image->pixels, width, image->height, image->stride};
}

static inline size_t video_image_bytes(const siftcu_image *image)
{
    return video_plane_bytes(video_image_rows(image));
}

typedef enum video_fields { VIDEO_PROGRESSIVE, VIDEO_TOP_FIELD_FIRST, VIDEO_BOTTOM_FIELD_FIRST } video_fields;

/* A picture in its source's own samples, without alpha: grey, or Y, U and V, or G, B and R. */
typedef struct video_native {
    video_plane planes[3];
    int count;
    bool rgb;
    int bits, shift; /* a sample has so many bits, above so many that are zero */
    int chroma_shift_x, chroma_shift_y;
    siftcu_vec2 chroma_origin; /* where the first chroma sample lies among the pixels */
    video_fields fields;
    const struct AVFrame *tags; /* the stored frame, without its pixels */
} video_native;

static inline int video_sample_bytes(const video_native *native)
{
    return native->bits > 8 ? 2 : 1;
}

typedef struct video_frame {
    int64_t index;     /* in the source, from 0; it goes back when the source loops */
    double time;       /* seconds from the start of the stream; it may repeat or go back */
    double duration;   /* seconds, by the stream's nominal rate; always above 0 */
    double captured;   /* when a live source took the frame, in seconds of CLOCK_MONOTONIC; 0 for other sources */
    bool after_damage; /* as for a siftcu_video_frame */
    int width, height;
    double pixel_aspect;           /* a pixel's width over its height */
    video_orientation orientation; /* what was done to the stored picture to make it upright */

    const char *file; /* its own, in a sequence of files, and otherwise NULL; it lasts as long as the source */
    bool portable;    /* any program can open that file: it is a plain JPEG, PNG, BMP, PNM or TIFF of 8 bits */

    /* Where the pixels are. Device pixels may still be on their way: work on `stream` to come after them. The
     * buffer's next upload likewise comes after all that is queued there. */
    siftcu_memory memory; /* HOST on the CPU back end */
    void *stream;         /* a cudaStream_t, or NULL for host memory */

    siftcu_image image; /* what SIFT reads, at the source's full depth; for 8-bit video it is planes[0] */

    /* The picture to show, if the source was opened for display: Y, U and V, 8 bits each. A chroma plane's sides
     * are the frame's, shifted right and rounded up. */
    video_plane planes[3];
    int chroma_shift_x, chroma_shift_y;
    bool full_range;    /* 0 to 255, rather than 16 to 235 */
    float black, white; /* what SIFT takes as such, in the values of planes[0] */
    video_matrix matrix;
    video_primaries primaries; /* those of BT.601 are close enough to count as BT.709 */
    video_transfer transfer;

    video_native native; /* if the source was opened for that */
} video_frame;

#endif
