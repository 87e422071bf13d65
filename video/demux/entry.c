#include "video/demux/entry.h"

static bool has_exact_key_frames(enum AVCodecID codec)
{
    const AVCodecDescriptor *descriptor = avcodec_descriptor_get(codec);
    return codec == AV_CODEC_ID_VP9 || codec == AV_CODEC_ID_AV1 || codec == AV_CODEC_ID_MPEG2VIDEO ||
           (descriptor && descriptor->props & AV_CODEC_PROP_INTRA_ONLY);
}

video_entry_finder video_entry_finder_start(const AVCodecParameters *codec)
{
    video_entry_finder finder = {.declared_reordering = codec->video_delay, .highest_pts = INT64_MIN};
    finder.syntax = video_nal_find_syntax(codec);
    finder.hopeless = !finder.syntax.has_units && !has_exact_key_frames(codec->codec_id);
    return finder;
}

static void note_timestamp(video_entry_finder *finder, int64_t pts)
{
    int overtaken = 0;
    for (int i = 0; i < VIDEO_MAX_REORDERING && i < finder->packets; i++)
        overtaken += finder->recent_pts[i] > pts;
    finder->seen_reordering = FFMAX(finder->seen_reordering, overtaken);
    finder->recent_pts[finder->packets++ % VIDEO_MAX_REORDERING] = pts;
    finder->highest_pts = FFMAX(finder->highest_pts, pts);
}

/* A decoder learns from the stream's past where timestamps are in the order of decoding, and where H.264 reorders more
 * than it declares. One that joined later would not know. */
static bool has_honest_order(const video_entry_finder *finder)
{
    if (finder->declared_reordering > 0 && finder->seen_reordering == 0)
        return !finder->syntax.has_units;
    return finder->syntax.codec != AV_CODEC_ID_H264 || finder->seen_reordering <= finder->declared_reordering;
}

video_entry video_entry_finder_judge(video_entry_finder *finder, const AVPacket *packet)
{
    finder->hopeless |= packet->pts == AV_NOPTS_VALUE ||
                        (finder->packets > 0 && av_packet_get_side_data(packet, AV_PKT_DATA_NEW_EXTRADATA, NULL));
    if (finder->hopeless)
        return VIDEO_NO_ENTRY;
    const video_nal_summary units = video_nal_summarise(&finder->syntax, packet);
    finder->settings |= units.settings;
    const int flags = packet->flags & (AV_PKT_FLAG_KEY | AV_PKT_FLAG_DISCARD | AV_PKT_FLAG_CORRUPT);
    const bool enters = flags == AV_PKT_FLAG_KEY && units.random_access && units.settings == finder->settings &&
                        finder->packets > 0 && packet->pts > finder->highest_pts && has_honest_order(finder);
    note_timestamp(finder, packet->pts);
    return !enters ? VIDEO_NO_ENTRY : units.resets ? VIDEO_RESETTING_ENTRY : VIDEO_ENTRY;
}
