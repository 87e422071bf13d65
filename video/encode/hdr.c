#include "video/encode/hdr.h"

#include "video/streams.h"

#include <libavutil/avstring.h>
#include <libavutil/mastering_display_metadata.h>

/* The units of SMPTE ST 2086. */
#define CHROMATICITY_STEPS 50000
#define STEPS_PER_NIT 10000

static const struct {
    enum AVFrameSideDataType in_frame;
    enum AVPacketSideDataType in_stream;
} kinds[] = {
    {AV_FRAME_DATA_MASTERING_DISPLAY_METADATA, AV_PKT_DATA_MASTERING_DISPLAY_METADATA},
    {AV_FRAME_DATA_CONTENT_LIGHT_LEVEL, AV_PKT_DATA_CONTENT_LIGHT_LEVEL},
    {AV_FRAME_DATA_ICC_PROFILE, AV_PKT_DATA_ICC_PROFILE},
};

bool video_hdr_copy_to_frame(AVFrame *to, const AVStream *from)
{
    for (size_t i = 0, bytes; i < FF_ARRAY_ELEMS(kinds); i++) {
        const void *data = video_get_side_data(from, kinds[i].in_stream, &bytes);
        if (!data || av_frame_get_side_data(to, kinds[i].in_frame))
            continue;
        const AVFrameSideData *copy = av_frame_new_side_data(to, kinds[i].in_frame, bytes);
        if (!copy)
            return false;
        memcpy(copy->data, data, bytes);
    }
    return true;
}

bool video_hdr_copy_to_stream(AVStream *to, const AVFrame *from)
{
    for (size_t i = 0; i < FF_ARRAY_ELEMS(kinds); i++) {
        const AVFrameSideData *side = av_frame_get_side_data(from, kinds[i].in_frame);
        if (side && !video_add_side_data(to, kinds[i].in_stream, side->data, side->size))
            return false;
    }
    return true;
}

static long count_steps(AVRational value, int steps)
{
    return value.den ? lround(av_q2d(value) * steps) : 0;
}

static void add_colour(char *settings, const char *name, const AVRational xy[2])
{
    av_strlcatf(settings, VIDEO_HDR_SETTINGS_CHARS, "%s(%ld,%ld)", name, count_steps(xy[0], CHROMATICITY_STEPS),
                count_steps(xy[1], CHROMATICITY_STEPS));
}

static void add_display(char *settings, const char *key, const AVMasteringDisplayMetadata *display)
{
    if (!display->has_primaries || !display->has_luminance)
        return;
    av_strlcatf(settings, VIDEO_HDR_SETTINGS_CHARS, ":%s=", key);
    add_colour(settings, "G", display->display_primaries[1]);
    add_colour(settings, "B", display->display_primaries[2]);
    add_colour(settings, "R", display->display_primaries[0]);
    add_colour(settings, "WP", display->white_point);
    av_strlcatf(settings, VIDEO_HDR_SETTINGS_CHARS, "L(%ld,%ld)", count_steps(display->max_luminance, STEPS_PER_NIT),
                count_steps(display->min_luminance, STEPS_PER_NIT));
}

void video_hdr_add_settings(char settings[VIDEO_HDR_SETTINGS_CHARS], const AVFrame *from, bool for_x265)
{
    const AVFrameSideData *display = av_frame_get_side_data(from, AV_FRAME_DATA_MASTERING_DISPLAY_METADATA);
    const AVFrameSideData *levels = av_frame_get_side_data(from, AV_FRAME_DATA_CONTENT_LIGHT_LEVEL);
    if (display)
        add_display(settings, for_x265 ? "master-display" : "mastering-display",
                    (const AVMasteringDisplayMetadata *)display->data);
    if (levels) {
        const AVContentLightMetadata *light = (const AVContentLightMetadata *)levels->data;
        av_strlcatf(settings, VIDEO_HDR_SETTINGS_CHARS, ":%s=%u,%u", for_x265 ? "max-cll" : "cll", light->MaxCLL,
                    light->MaxFALL);
    }
}
