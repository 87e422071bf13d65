#include "video/demux/seek_index.h"

#include "video/range.h"

bool video_seek_index_open(video_seek_index *index, const video_request *request, const char *name, siftcu_error *err)
{
    video_demuxer_close(&index->demuxer);
    index->is_open = video_demuxer_open(&index->demuxer, request, name, err);
    if (!index->is_open)
        return false;
    const AVCodecParameters *codec = index->demuxer.container.codec;
    index->finder = video_entry_finder_start(codec);
    /* Interlaced H.264 may give each field a packet. */
    index->ended = codec->codec_id == AV_CODEC_ID_H264 && codec->field_order > AV_FIELD_PROGRESSIVE;
    return true;
}

void video_seek_index_close(video_seek_index *index)
{
    video_demuxer_close(&index->demuxer);
    av_free(index->points);
}

/* Whether the packet is sure to give one frame, or none if it is flagged so. Those before the first key frame, or
 * shown before it, may lack their references. */
static bool can_be_counted(const video_seek_index *index, const AVPacket *packet)
{
    if (index->finder.hopeless || packet->flags & AV_PKT_FLAG_CORRUPT || packet->pts > index->demuxer.warned_after)
        return false;
    if (index->finder.packets == 1)
        return packet->flags & AV_PKT_FLAG_KEY;
    return packet->pts > index->first_pts || packet->flags & AV_PKT_FLAG_DISCARD;
}

static bool note_packet(video_seek_index *index, const AVPacket *packet)
{
    const video_entry entry = video_entry_finder_judge(&index->finder, packet);
    if (!can_be_counted(index, packet))
        return false;
    if (index->finder.packets == 1)
        index->first_pts = packet->pts;
    if (packet->flags & AV_PKT_FLAG_DISCARD)
        return true;

    const video_seek_point here = {packet->pts, packet->dts, packet->pos, index->finder.packets - 1, index->frames};
    index->frames++;
    if (entry != VIDEO_NO_ENTRY)
        return av_dynarray2_add((void **)&index->points, &index->count, sizeof here, (const uint8_t *)&here);
    video_seek_point *last = index->count > 0 ? &index->points[index->count - 1] : NULL;
    if (!last || packet->pts > last->pts)
        return true;
    /* A frame that follows an entry point in the file can be shown before it. Anything further back is a jump. */
    const bool leads = here.packet - last->packet <= VIDEO_MAX_REORDERING && !(packet->flags & AV_PKT_FLAG_KEY) &&
                       packet->pts < last->pts;
    last->frame += leads;
    return leads;
}

/* Where the count breaks off, frames that belong before the last entry point may have been missed. */
static void read_packet(video_seek_index *index)
{
    const AVPacket *packet = video_demuxer_peek(&index->demuxer);
    index->ended = !packet || !note_packet(index, packet);
    video_demuxer_skip(&index->demuxer);
    const bool early = packet || index->demuxer.out_of_memory || video_is_cancelled(index->demuxer.container.request);
    if (index->ended && early && index->count > 0)
        index->count--;
}

/* Whether the position's frame can come before the point's. */
static bool is_past(const video_seek_index *index, const video_seek_point *point, video_position position)
{
    const double time = video_demuxer_time(&index->demuxer, point->pts);
    return point->frame > position.index && !video_time_reaches(position.time, time);
}

static bool has_read_enough(const video_seek_index *index, video_position position)
{
    return index->count > 0 && is_past(index, &index->points[index->count - 1], position);
}

const video_seek_point *video_seek_index_find(video_seek_index *index, video_position position)
{
    while (!index->ended && !has_read_enough(index, position)) {
        if (video_is_cancelled(index->demuxer.container.request))
            return NULL;
        read_packet(index);
    }
    for (int i = index->count - 1; i >= 0; i--)
        if (!is_past(index, &index->points[i], position))
            return &index->points[i];
    return NULL;
}
