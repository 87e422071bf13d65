#include "video/demux/catalogue.h"

#include "video/demux/entry.h"
#include "video/error.h"
#include "video/range.h"

struct video_catalogue {
    video_container container;
    video_entry_finder finder;
    AVPacket *packet;
    int64_t frames, first_pts;
    bool ended;
    video_landmark *landmarks;
    int count;
};

/* Interlaced H.264 may give each field a packet. */
static bool may_split_fields(const video_container *container)
{
    const AVCodecParameters *codec = container->stream->codecpar;
    return codec->codec_id == AV_CODEC_ID_H264 && codec->field_order > AV_FIELD_PROGRESSIVE;
}

video_catalogue *video_catalogue_open(const video_request *request, const char *name, siftcu_error *err)
{
    video_catalogue *catalogue = video_allocate(sizeof *catalogue, err);
    if (!catalogue)
        return NULL;
    catalogue->packet = av_packet_alloc();
    if (!(catalogue->packet || VIDEO_FAIL(err, "out of memory")) ||
        !video_container_open(&catalogue->container, request, name, err)) {
        video_catalogue_close(catalogue);
        return NULL;
    }
    catalogue->finder = video_entry_finder_start(catalogue->container.stream->codecpar);
    catalogue->ended = may_split_fields(&catalogue->container);
    return catalogue;
}

void video_catalogue_close(video_catalogue *catalogue)
{
    if (!catalogue)
        return;
    video_container_close(&catalogue->container);
    av_packet_free(&catalogue->packet);
    av_free(catalogue->landmarks);
    free(catalogue);
}

/* Whether the packet is sure to give one frame, or none if it is flagged so. Those before the first key frame, or
 * shown before it, may lack their references. */
static bool can_be_counted(const video_catalogue *catalogue, const AVPacket *packet)
{
    if (catalogue->finder.hopeless || packet->flags & AV_PKT_FLAG_CORRUPT)
        return false;
    if (catalogue->finder.packets == 1)
        return packet->flags & AV_PKT_FLAG_KEY;
    return packet->pts > catalogue->first_pts || packet->flags & AV_PKT_FLAG_DISCARD;
}

static bool note_packet(video_catalogue *catalogue, const AVPacket *packet)
{
    const video_entry entry = video_entry_finder_judge(&catalogue->finder, packet);
    if (!can_be_counted(catalogue, packet))
        return false;
    if (catalogue->finder.packets == 1)
        catalogue->first_pts = packet->pts;
    if (packet->flags & AV_PKT_FLAG_DISCARD)
        return true;

    const video_landmark here = {packet->pts, packet->dts, packet->pos, catalogue->finder.packets - 1,
                                 catalogue->frames};
    catalogue->frames++;
    if (entry != VIDEO_NO_ENTRY)
        return av_dynarray2_add((void **)&catalogue->landmarks, &catalogue->count, sizeof here, (const uint8_t *)&here);
    video_landmark *last = catalogue->count > 0 ? &catalogue->landmarks[catalogue->count - 1] : NULL;
    if (!last || packet->pts > last->pts)
        return true;
    /* A frame that follows an entry point in the file can be shown before it. Anything further back is a jump. */
    const bool leads = here.packet - last->packet <= VIDEO_MAX_REORDERING && !(packet->flags & AV_PKT_FLAG_KEY) &&
                       packet->pts < last->pts;
    last->index += leads;
    return leads;
}

/* Where the count breaks off, frames that belong before the last entry point may have been missed. */
static void read_packet(video_catalogue *catalogue)
{
    const bool read = video_container_read(&catalogue->container, catalogue->packet);
    catalogue->ended = !read || !note_packet(catalogue, catalogue->packet);
    av_packet_unref(catalogue->packet);
    const bool early = read || catalogue->container.out_of_memory || video_is_cancelled(catalogue->container.request);
    if (catalogue->ended && early && catalogue->count > 0)
        catalogue->count--;
}

/* Whether the position's frame can come before the landmark's. */
static bool is_past(const video_catalogue *catalogue, const video_landmark *landmark, video_position position)
{
    const double time = video_container_time(&catalogue->container, landmark->pts);
    return landmark->index > position.index && !video_time_reaches(position.time, time);
}

static bool has_read_enough(const video_catalogue *catalogue, video_position position)
{
    return catalogue->count > 0 && is_past(catalogue, &catalogue->landmarks[catalogue->count - 1], position);
}

const video_landmark *video_catalogue_find(video_catalogue *catalogue, video_position position)
{
    while (!catalogue->ended && !has_read_enough(catalogue, position)) {
        if (video_is_cancelled(catalogue->container.request))
            return NULL;
        read_packet(catalogue);
    }
    for (int i = catalogue->count - 1; i >= 0; i--)
        if (!is_past(catalogue, &catalogue->landmarks[i], position))
            return &catalogue->landmarks[i];
    return NULL;
}
