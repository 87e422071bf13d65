#include "video/demux/timeline.h"

#include <libavutil/avstring.h>

#define LARGEST_STAMP (INT64_C(1) << 56) /* so that no sum overflows */
#define MOST_REORDERED_FRAMES 16

static int64_t count_units(double seconds, AVRational time_base)
{
    return (int64_t)av_clipd(round(seconds / av_q2d(time_base)), 1, INT_MAX);
}

/* A leap is a true pause in Matroska and Ogg, which have no clock to lose. In MP4, time goes back at each edit. */
video_timeline video_timeline_start(const AVInputFormat *demuxer, AVRational time_base, double frame_duration)
{
    const bool has_clock = demuxer->flags & AVFMT_TS_DISCONT;
    const bool shows_only = av_match_list(demuxer->name, "matroska,nut", ',');
    return (video_timeline){
        .may_go_back = has_clock || shows_only || av_match_name(demuxer->name, "asf,mxf"),
        .may_leap = has_clock && !av_match_name("ogg", demuxer->name),
        .shows_only = shows_only,
        .second = count_units(1, time_base),
        .frame = count_units(frame_duration, time_base),
    };
}

static bool is_usable(int64_t stamp)
{
    return stamp > -LARGEST_STAMP && stamp < LARGEST_STAMP;
}

/* A leap that an earlier frame's time of showing foretold is a pause within one recording. */
static bool has_leapt(const video_timeline *timeline, int64_t stamp)
{
    const int64_t longest = VIDEO_LONGEST_GAP * timeline->second + timeline->frame;
    return timeline->may_leap && stamp - timeline->last.stamp > longest && llabs(stamp - timeline->foretold) > longest;
}

/* A time of showing goes back at each B-frame, and by any amount where the rate varies. */
static bool has_jumped(const video_timeline *timeline, int64_t stamp, bool key)
{
    const int64_t step = stamp - timeline->last.stamp;
    const bool went_back = key ? step < 0 : !timeline->shows_only && step < -MOST_REORDERED_FRAMES * timeline->frame;
    return went_back || has_leapt(timeline, stamp);
}

static int64_t choose_offset(const video_timeline *timeline, const AVPacket *packet, int64_t stamp)
{
    const video_timeline_mark *last = &timeline->last;
    const bool key = packet->flags & AV_PKT_FLAG_KEY;
    /* One wrong timestamp must not shift all that follow. */
    const int64_t since_before_last = stamp - timeline->before_last.stamp;
    if (since_before_last > 0 && since_before_last <= 3 * timeline->frame)
        return timeline->before_last.offset;
    if (!has_jumped(timeline, stamp, key))
        return last->offset;
    if (key && is_usable(packet->pts) && timeline->unstamped == 0)
        return timeline->last_shown + timeline->frame - packet->pts;
    return last->stamp + last->offset + (1 + timeline->unstamped) * timeline->frame - stamp;
}

void video_timeline_mend(video_timeline *timeline, AVPacket *packet)
{
    const int64_t stamp = is_usable(packet->dts) && !timeline->shows_only ? packet->dts : packet->pts;
    if (!timeline->may_go_back || !is_usable(stamp)) {
        timeline->unstamped = FFMIN(timeline->unstamped + 1, INT16_MAX);
        return;
    }
    if (timeline->packets++ == 0)
        timeline->last.stamp = timeline->before_last.stamp = timeline->last_shown = timeline->foretold = stamp;
    const int64_t offset = av_clip64(choose_offset(timeline, packet, stamp), -LARGEST_STAMP, LARGEST_STAMP);
    timeline->unstamped = 0;
    timeline->has_joins |= offset != 0;
    if (offset != timeline->last.offset) {
        timeline->foretold = stamp;
        timeline->offset_before_join = timeline->last.offset;
    }
    if (is_usable(packet->pts))
        timeline->foretold = FFMAX(timeline->foretold, packet->pts);
    timeline->before_last = timeline->last;
    timeline->last = (video_timeline_mark){stamp, offset};
    packet->dts += is_usable(packet->dts) ? offset : 0;
    packet->pts += is_usable(packet->pts) ? offset : 0;

    /* A frame is shown soon after it is decoded, so a time far ahead was a wrong one. */
    const int64_t decoded = stamp + offset,
                  latest = decoded + timeline->second + MOST_REORDERED_FRAMES * timeline->frame;
    const int64_t shown = is_usable(packet->pts) ? packet->pts : decoded;
    timeline->last_shown = timeline->last_shown > latest ? shown : FFMAX(timeline->last_shown, shown);
}

bool video_timeline_place(const video_timeline *timeline, int64_t stamp, int64_t *offset)
{
    if (!is_usable(stamp))
        return false;
    const video_timeline_mark *last = &timeline->last;
    const int64_t ideal = last->stamp + last->offset - stamp;
    const bool is_earlier = llabs(timeline->offset_before_join - ideal) < llabs(last->offset - ideal);
    *offset = is_earlier ? timeline->offset_before_join : last->offset;
    return !timeline->may_leap || timeline->packets == 0 ||
           llabs(*offset - ideal) <= VIDEO_LONGEST_GAP * timeline->second;
}
