#include "video/demux/still_format.h"

#include <libavformat/avformat.h>
#include <string.h>

enum { SIGNATURE_BYTES = 12 }; /* to the end of a HEIF's brand */

/* FFmpeg keeps DNG, which it develops, and animated AVIF, whose brand is another. */
video_still_format video_find_still_format(const AVIOContext *bytes, const char *name)
{
    static const char tiff_signatures[][4] = {"II*\0", "MM\0*", "II+\0", "MM\0+"};
    static const char *const heif_brands[] = {"ftypheic", "ftypheix", "ftypmif1", "ftypavif"};
    if (bytes->buf_end - bytes->buf_ptr < SIGNATURE_BYTES || av_match_ext(name, "dng"))
        return VIDEO_STILL_NONE;
    for (size_t i = 0; i < FF_ARRAY_ELEMS(tiff_signatures); i++)
        if (memcmp(bytes->buf_ptr, tiff_signatures[i], sizeof *tiff_signatures) == 0)
            return VIDEO_STILL_TIFF;
    for (size_t i = 0; i < FF_ARRAY_ELEMS(heif_brands); i++)
        if (memcmp(bytes->buf_ptr + 4, heif_brands[i], strlen(heif_brands[i])) == 0)
            return VIDEO_STILL_HEIF;
    return VIDEO_STILL_NONE;
}
