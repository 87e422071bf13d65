#include "video/extras.h"

#include "video/demux/demuxer.h"
#include "video/error.h"
#include "video/streams.h"

#include <libavutil/fifo.h>
#include <pthread.h>

#define FIRST_CAPACITY 256 /* packets */

struct video_extras {
    video_extras_header header;
    bool seekable;
    video_request own_request;
    video_demuxer own_pass; /* opened at the first take from a seekable input */
    bool own_pass_is_open;

    pthread_mutex_t lock; /* guards the rest */
    AVFifo *packets;      /* pointers */
    double shift;         /* from the present connection's clock to the first one's; NAN between connections */
    double sound_reached; /* INFINITY if there is no sound to wait for */
};

video_extras *video_extras_create(const video_request *request, siftcu_error *err)
{
    video_extras *extras = video_allocate(sizeof *extras, err);
    if (!extras)
        return NULL;
    *extras = (video_extras){
        .header.origin = NAN,
        .own_request = {.params = request->params, .extras = extras, .for_extras = true},
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .packets = av_fifo_alloc2(FIRST_CAPACITY, sizeof(AVPacket *), AV_FIFO_FLAG_AUTO_GROW),
        .sound_reached = INFINITY,
    };
    extras->own_request.params.interrupted = NULL; /* the frames before a signal get their sound too */
    if (!extras->packets) {
        free(extras);
        return VIDEO_FAIL_AS(NULL, err, "out of memory");
    }
    av_fifo_auto_grow_limit(extras->packets, SIZE_MAX);
    return extras;
}

void video_extras_destroy(video_extras *extras)
{
    if (!extras)
        return;
    video_demuxer_close(&extras->own_pass);
    for (AVPacket *packet; av_fifo_read(extras->packets, &packet, 1) >= 0;)
        av_packet_free(&packet);
    av_fifo_freep2(&extras->packets);
    avformat_free_context(extras->header.format);
    free(extras);
}

static bool is_sound(const AVStream *stream)
{
    return stream->codecpar->codec_type == AVMEDIA_TYPE_AUDIO;
}

/* A transport stream may list sound that it never carries. */
bool video_extras_include(const AVStream *stream)
{
    const AVCodecParameters *codec = stream->codecpar;
    const bool has_samples = is_sound(stream) && codec->sample_rate > 0;
    return codec->codec_id != AV_CODEC_ID_NONE && (has_samples || codec->codec_type == AVMEDIA_TYPE_SUBTITLE);
}

static bool copy_header(AVFormatContext *to, const AVFormatContext *from)
{
    to->start_time = from->start_time;
    for (unsigned i = 0; i < from->nb_streams; i++)
        if (!video_copy_stream(to, from->streams[i]))
            return false;
    for (unsigned i = 0; i < from->nb_chapters; i++)
        if (!video_copy_chapter(to, from->chapters[i]))
            return false;
    return av_dict_copy(&to->metadata, from->metadata, 0) >= 0;
}

bool video_extras_describe(video_extras *extras, const AVFormatContext *format, const AVStream *video, bool seekable,
                           siftcu_error *err)
{
    video_extras_header *header = &extras->header;
    if (header->format)
        return true;
    header->format = avformat_alloc_context();
    if (!header->format || !copy_header(header->format, format))
        return VIDEO_FAIL(err, "out of memory");
    header->video = header->format->streams[video->index];
    extras->seekable = seekable;
    for (unsigned i = 0; !seekable && i < format->nb_streams; i++)
        if (is_sound(format->streams[i]) && video_extras_include(format->streams[i]))
            extras->sound_reached = -INFINITY;
    return true;
}

void video_extras_set_origin(video_extras *extras, double origin)
{
    if (isnan(extras->header.origin))
        extras->header.origin = origin;
}

const video_extras_header *video_extras_get_header(const video_extras *extras)
{
    return extras && extras->header.video ? &extras->header : NULL;
}

static double time_of(const video_extras *extras, const AVPacket *packet, int64_t timestamp)
{
    return (double)timestamp * av_q2d(extras->header.format->streams[packet->stream_index]->time_base);
}

/* Streams can be added, or be others after a new connection. */
static bool is_as_described(const video_extras *extras, const AVStream *stream)
{
    const AVFormatContext *format = extras->header.format;
    const AVStream *described = (unsigned)stream->index < format->nb_streams ? format->streams[stream->index] : NULL;
    return described && video_extras_include(described) &&
           described->codecpar->codec_id == stream->codecpar->codec_id &&
           av_cmp_q(described->time_base, stream->time_base) == 0;
}

static bool queue(video_extras *extras, const AVStream *stream, const AVPacket *packet, double offset)
{
    const double start = extras->own_request.params.options.start;
    const double end = time_of(extras, packet, av_sat_add64(packet->pts, packet->duration)) + offset;
    if (is_sound(stream))
        extras->sound_reached = fmax(extras->sound_reached, end);
    if (start > 0 && end < extras->header.origin + start - VIDEO_SOUND_PRE_ROLL)
        return true;
    AVPacket *copy = av_packet_alloc();
    if (!copy || av_packet_ref(copy, packet) < 0 || av_fifo_write(extras->packets, &copy, 1) < 0) {
        av_packet_free(&copy);
        return false;
    }
    copy->dts = copy->pts = av_sat_add64(packet->pts, llround(offset / av_q2d(stream->time_base)));
    return true;
}

bool video_extras_put(video_extras *extras, const AVStream *stream, const AVPacket *packet, double offset)
{
    if (!is_as_described(extras, stream) || packet->pts == AV_NOPTS_VALUE)
        return true;
    pthread_mutex_lock(&extras->lock);
    offset += extras->shift;
    const bool queued = isnan(offset) || queue(extras, stream, packet, offset);
    pthread_mutex_unlock(&extras->lock);
    return queued;
}

static void set_shift(video_extras *extras, double shift)
{
    pthread_mutex_lock(&extras->lock);
    extras->shift = shift;
    pthread_mutex_unlock(&extras->lock);
}

void video_extras_suspend(video_extras *extras)
{
    if (extras)
        set_shift(extras, NAN);
}

void video_extras_resume(video_extras *extras, int64_t timestamp, double frame_time)
{
    const video_extras_header *header = video_extras_get_header(extras);
    if (header && timestamp != AV_NOPTS_VALUE)
        set_shift(extras, header->origin + frame_time - (double)timestamp * av_q2d(header->video->time_base));
}

bool video_extras_lag_behind(video_extras *extras, double frame_time)
{
    if (!extras)
        return false;
    pthread_mutex_lock(&extras->lock);
    const bool lags = extras->sound_reached < extras->header.origin + frame_time;
    pthread_mutex_unlock(&extras->lock);
    return lags;
}

/* Until a packet waits, or none can come that starts in time. */
static bool read_on(video_extras *extras, double until, siftcu_error *err)
{
    video_demuxer *demuxer = &extras->own_pass;
    const video_request *request = &extras->own_request;
    if (!extras->own_pass_is_open && !video_demuxer_open(demuxer, request, request->params.input, err))
        return false;
    extras->own_pass_is_open = true;
    for (const AVPacket *video; av_fifo_can_read(extras->packets) == 0 && (video = video_demuxer_peek(demuxer));) {
        if (video->dts != AV_NOPTS_VALUE && time_of(extras, video, video->dts) > until + VIDEO_MAX_SOUND_LAG)
            break;
        video_demuxer_skip(demuxer);
    }
    if (demuxer->out_of_memory)
        return VIDEO_FAIL(err, "out of memory");
    return true;
}

bool video_extras_take(video_extras *extras, double until, AVPacket **packet, siftcu_error *err)
{
    if (extras->seekable && !read_on(extras, until, err))
        return false;
    pthread_mutex_lock(&extras->lock);
    if (av_fifo_peek(extras->packets, packet, 1, 0) >= 0 && time_of(extras, *packet, (*packet)->pts) < until)
        av_fifo_drain2(extras->packets, 1);
    else
        *packet = NULL;
    pthread_mutex_unlock(&extras->lock);
    return true;
}
