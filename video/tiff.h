/* The tags of a TIFF file, or of an EXIF or MPF block, which have the same form. */
#ifndef VIDEO_TIFF_H
#define VIDEO_TIFF_H

#include "video/image_header.h"

/* Gives zeros for bytes of any other form. */
video_image_header video_tiff_read(const uint8_t *file, size_t size);

#endif
