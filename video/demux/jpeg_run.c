#include "video/demux/jpeg_run.h"

#include "video/readers/image_header.h"

#include <libavutil/avutil.h>
#include <string.h>

/* The parser takes the bytes of a motion photo's video for segments, and skips on into the next photograph. */
static bool runs_into_next_photograph(const AVPacket *packet)
{
    const uint8_t *video = memmem(packet->data, packet->size, "ftyp", 4);
    return video && memmem(video, packet->data + packet->size - video, "Exif\0\0", 6);
}

/* An editor may have dropped the attached pictures and left their list, which then no longer fits. */
bool video_jpeg_run_take(video_jpeg_run *run, AVPacket *packet)
{
    run->has_lost_pictures |= runs_into_next_photograph(packet);
    if (run->attachments > 0) {
        run->attachments--;
        run->attached_time += packet->duration;
        return false;
    }
    const video_image_header header = video_image_header_read(packet->data, packet->size);
    run->attachments = header.first_attachment == (size_t)packet->size ? header.attachments : 0;
    if (run->attached_time > 0 && packet->pts != AV_NOPTS_VALUE)
        packet->dts = packet->pts -= run->attached_time;
    return true;
}
