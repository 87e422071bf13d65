/* What an image file's headers say that FFmpeg, or some version of it, takes no notice of. */
#ifndef VIDEO_READERS_IMAGE_HEADER_H
#define VIDEO_READERS_IMAGE_HEADER_H

#include "video/pixels/orientation.h"

typedef struct video_image_header {
    const char *variant; /* names a kind of file that FFmpeg may be unable to read; otherwise NULL */
    bool misread;        /* FFmpeg would give a wrong picture of that variant, and not say so */
    bool past_limit;
    int further_pages;
    uint32_t attachments;    /* pictures that follow a JPEG as parts of it, such as a gain map or a preview */
    size_t first_attachment; /* its place in the file */
    video_orientation orientation;
} video_image_header;

/* Takes a whole file or its beginning. Gives zeros for any but TIFF, JPEG, PNG, WebP, HEIC and AVIF. */
video_image_header video_image_header_read(const uint8_t *file, size_t size);

/* The same for TIFF alone, or for an EXIF or MPF block, which have its form. */
video_image_header video_tiff_read(const uint8_t *file, size_t size);

/* Fails if the image must not be decoded. */
bool video_image_header_check(const video_image_header *header, siftcu_error *err);

/* Rewords a failure to get any picture, if the header shows its likely cause. */
void video_image_header_explain(const video_image_header *header, siftcu_error *err);

#endif
