#include "video/encode/copier.h"

#include "video/encode/tags.h"
#include "video/encode/translator.h"
#include "video/error.h"
#include "video/streams.h"

/* Where one of the source's streams goes. */
typedef struct route {
    const AVStream *from;
    AVStream *to;                 /* NULL if it is left out */
    video_translator *translator; /* NULL if it is copied */
    bool is_cut;                  /* it has sound from before the start, beyond what primes a decoder */
    int64_t last_written;         /* in the units of `to` */
} route;

struct video_copier {
    video_muxer *muxer;
    video_extras *extras;
    video_excerpt excerpt;
    double lead;
    bool has_packets;
    unsigned count;
    route routes[];
};

static double find_start(const video_extras_header *header, const video_remake_params *params)
{
    const double first_picture = header->origin + params->first->time;
    const int64_t declared = header->format->start_time;
    if (params->starts_late || declared == AV_NOPTS_VALUE)
        return first_picture;
    return fmin(first_picture, fmax(0, (double)declared / AV_TIME_BASE));
}

/* The muxer makes a timecode's track from the tags, and that of the chapters from them. */
static bool is_made_anew(const AVStream *stream)
{
    const AVCodecParameters *codec = stream->codecpar;
    return codec->codec_tag == MKTAG('t', 'm', 'c', 'd') ||
           (codec->codec_type == AVMEDIA_TYPE_DATA && codec->codec_tag == MKTAG('t', 'e', 'x', 't'));
}

static const char *name_kind(const AVStream *stream)
{
    const char *kind = av_get_media_type_string(stream->codecpar->codec_type);
    return stream->disposition & AV_DISPOSITION_ATTACHED_PIC ? "cover art" : kind ? kind : "unknown";
}

static bool add_route(video_copier *copier, route *way, const video_remake_params *params, siftcu_error *err)
{
    const AVStream *from = way->from;
    const enum AVCodecID codec = from->codecpar->codec_id;
    const bool has_packets = video_extras_include(from);
    const bool is_attached = from->codecpar->codec_type == AVMEDIA_TYPE_ATTACHMENT;
    const bool fits = has_packets ? video_muxer_holds(copier->muxer, codec)
                                  : is_attached && video_muxer_is(copier->muxer, "matroska");
    const AVCodec *translation = has_packets && !fits ? video_choose_translation(copier->muxer, from) : NULL;
    if (!fits && !translation) {
        params->note("stream %d (%s) is left out", from->index, name_kind(from));
        return true;
    }
    way->to = video_copy_stream(copier->muxer->format, from);
    if (!way->to || !video_copy_tags(&way->to->metadata, from->metadata, &copier->excerpt))
        return VIDEO_FAIL(err, "out of memory");
    way->to->codecpar->codec_tag = 0;
    copier->has_packets |= has_packets;
    if (!translation)
        return true;
    params->note("this kind of file cannot hold the %s of stream %d, so it becomes %s", avcodec_get_name(codec),
                 from->index, avcodec_get_name(translation->id));
    return video_translator_open(&way->translator, copier->muxer, from, way->to, err);
}

bool video_copier_open(video_copier **out, video_muxer *muxer, AVStream *video, const video_remake_params *params,
                       siftcu_error *err)
{
    const video_extras_header *header = video_extras_get_header(params->extras);
    const AVFormatContext *source = header->format;
    video_copier *copier = *out = video_allocate(sizeof *copier + source->nb_streams * sizeof *copier->routes, err);
    if (!copier)
        return false;
    const double start = find_start(header, params), lead = header->origin + params->first->time - start;
    *copier = (video_copier){
        .muxer = muxer,
        .extras = params->extras,
        .excerpt = {start, start + lead + params->most_seconds, params->first->index, video->avg_frame_rate},
        .lead = lead,
        .count = source->nb_streams,
    };
    video->disposition = header->video->disposition;
    if (!video_copy_tags(&muxer->format->metadata, source->metadata, &copier->excerpt) ||
        !video_copy_tags(&video->metadata, header->video->metadata, &copier->excerpt) ||
        !video_copy_chapters(muxer->format, source, &copier->excerpt))
        return VIDEO_FAIL(err, "out of memory");
    for (unsigned i = 0; i < copier->count; i++) {
        route *way = &copier->routes[i];
        *way = (route){.from = source->streams[i], .is_cut = params->starts_late, .last_written = INT64_MIN};
        if (way->from != header->video && !is_made_anew(way->from) && !add_route(copier, way, params, err))
            return false;
    }
    return true;
}

void video_copier_free(video_copier *copier)
{
    for (unsigned i = 0; copier && i < copier->count; i++)
        video_translator_free(copier->routes[i].translator);
    free(copier);
}

double video_copier_lead(const video_copier *copier)
{
    return copier->lead;
}

/* Gives whether any of it is left. */
static bool trim_subtitle(AVPacket *packet, double most_ticks)
{
    const int64_t end = (int64_t)fmin((double)packet->pts + (double)packet->duration, most_ticks);
    if (packet->pts < 0 && end <= 0)
        return false;
    packet->pts = packet->dts = FFMAX(packet->pts, 0);
    packet->duration = FFMAX(end - packet->pts, 0);
    return true;
}

/* Only an edit list can hide what comes before the start, as the source's does if it was trimmed without encoding.
 * Elsewhere it would be heard, and delay the pictures. */
static bool is_sound_wanted(const video_copier *copier, route *way, const AVPacket *packet, double unit)
{
    way->is_cut |= (double)packet->pts * unit < -VIDEO_SOUND_PRE_ROLL;
    if (!way->is_cut)
        return true;
    if (!video_muxer_is(copier->muxer, VIDEO_QUICKTIME_FAMILY))
        return packet->pts >= 0;
    return ((double)packet->pts + (double)packet->duration) * unit > -VIDEO_SOUND_PRE_ROLL;
}

/* A muxer fails on a time that goes back, as after damage or a join, and MP4's on one that repeats. A
 * translator joins what starts together. */
static bool advances(const video_copier *copier, route *way, const AVPacket *packet)
{
    const int64_t time = av_rescale_q(packet->pts, way->from->time_base, way->to->time_base);
    const bool may_repeat = way->translator || !video_muxer_is(copier->muxer, VIDEO_QUICKTIME_FAMILY);
    if (time < way->last_written || (time == way->last_written && !may_repeat))
        return false;
    way->last_written = time;
    return true;
}

static bool copy_packet(video_copier *copier, AVPacket *packet, siftcu_error *err)
{
    route *way = &copier->routes[packet->stream_index];
    const video_excerpt *excerpt = &copier->excerpt;
    const double unit = av_q2d(way->from->time_base);
    packet->dts = packet->pts = av_sat_sub64(packet->pts, llround(excerpt->start / unit));
    const bool wanted = way->from->codecpar->codec_type == AVMEDIA_TYPE_SUBTITLE
                            ? trim_subtitle(packet, (excerpt->end - excerpt->start) / unit)
                            : is_sound_wanted(copier, way, packet, unit);
    if (!way->to || !wanted || !advances(copier, way, packet))
        return true;
    if (way->translator)
        return video_translator_write(way->translator, packet, err);
    return video_muxer_write(copier->muxer, way->to, packet, way->from->time_base, err);
}

/* Takes the packets in the source's order, up to the first that starts at `until`. Those from `end` on are dropped. */
static bool copy_packets(video_copier *copier, double until, double end, siftcu_error *err)
{
    const double start = copier->excerpt.start;
    while (copier->has_packets) {
        AVPacket *packet = NULL;
        if (!video_extras_take(copier->extras, start + until, &packet, err))
            return false;
        if (!packet)
            break;
        const double time = (double)packet->pts * av_q2d(copier->routes[packet->stream_index].from->time_base);
        const bool copied = time >= start + end || copy_packet(copier, packet, err);
        av_packet_free(&packet);
        if (!copied)
            return false;
    }
    return true;
}

bool video_copier_copy_until(video_copier *copier, double time, siftcu_error *err)
{
    return copy_packets(copier, time, INFINITY, err);
}

bool video_copier_finish(video_copier *copier, double end, siftcu_error *err)
{
    if (!copy_packets(copier, end + VIDEO_MAX_SOUND_LAG, end, err))
        return false;
    for (unsigned i = 0; i < copier->count; i++)
        if (copier->routes[i].translator && !video_translator_write(copier->routes[i].translator, NULL, err))
            return false;
    return true;
}
