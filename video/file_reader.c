/* Decodes a video file or a still image in software. */
#include "video/container.h"
#include "video/error.h"
#include "video/reader.h"

#include <libavcodec/avcodec.h>
#include <stdlib.h>

#define FALLBACK_FRAME_RATE 25
#define MAX_PACKETS_TO_JOIN 2 /* the parser flags the packet before the one that is broken off */

/* All that starts afresh on a rewind. */
typedef struct decoding {
    video_container container;
    video_faults faults;
    AVCodecContext *codec;
    int64_t packets, frames;
    bool joined_midway;  /* the first packet was no key frame, so errors before the first picture are expected */
    int packets_to_join; /* a key frame within so many excuses a packet flagged as corrupt */
    bool draining;
    double frame_duration, next_time;
} decoding;

typedef struct file_reader {
    video_reader base;
    const char *path;
    AVPacket *packet;
    AVFrame *frame;
    decoding pass;
} file_reader;

static bool open_decoder(decoding *pass, siftcu_error *err)
{
    const AVStream *stream = pass->container.stream;
    const AVCodec *decoder = avcodec_find_decoder(stream->codecpar->codec_id);
    if (!decoder)
        return VIDEO_FAIL(err, "FFmpeg has no decoder for its video (%s)",
                          avcodec_get_name(stream->codecpar->codec_id));
    AVCodecContext *codec = pass->codec = avcodec_alloc_context3(decoder);
    int result = codec ? avcodec_parameters_to_context(codec, stream->codecpar) : AVERROR(ENOMEM);
    if (result >= 0) {
        codec->opaque = &pass->faults;
        codec->pkt_timebase = stream->time_base;
        codec->max_pixels = VIDEO_DECODER_MAX_PIXELS;
        codec->thread_count = pass->container.still ? 1 : 0;
        result = avcodec_open2(codec, decoder, NULL);
    }
    return result >= 0 || VIDEO_FAIL(err, "cannot start the %s decoder: %s", decoder->name, av_err2str(result));
}

static void end_pass(decoding *pass)
{
    avcodec_free_context(&pass->codec);
    video_container_close(&pass->container);
    *pass = (decoding){0};
}

/* Opening again, unlike seeking, gives the same frames in every format. */
static bool rewind_file(video_reader *base, siftcu_error *err)
{
    file_reader *reader = (file_reader *)base;
    decoding *pass = &reader->pass;
    end_pass(pass);
    if (!video_container_open(&pass->container, reader->path, &pass->faults, err) || !open_decoder(pass, err))
        return false;
    const AVRational rate = av_guess_frame_rate(pass->container.format, pass->container.stream, NULL);
    pass->frame_duration = rate.num > 0 && rate.den > 0 ? 1 / av_q2d(rate) : 1.0 / FALLBACK_FRAME_RATE;
    const int64_t duration = pass->container.format->duration;
    base->info = (video_info){.still = pass->container.still, .seekable = true};
    base->info.duration = duration > 0 ? (double)duration / AV_TIME_BASE : 0;
    base->info.frames = (int64_t)(base->info.duration / pass->frame_duration + 0.5);
    return true;
}

/* A transport stream also flags a packet where two whole recordings are joined, just before a key frame. */
static void note_corruption(decoding *pass, const AVPacket *packet)
{
    if (packet->flags & AV_PKT_FLAG_KEY)
        pass->packets_to_join = 0;
    else if (pass->packets_to_join > 0 && --pass->packets_to_join == 0)
        pass->faults.damaged = true;

    if (!(packet->flags & AV_PKT_FLAG_CORRUPT))
        return;
    if (!(pass->container.format->iformat->flags & AVFMT_TS_DISCONT))
        pass->faults.damaged = true;
    else if (pass->packets_to_join == 0)
        pass->packets_to_join = MAX_PACKETS_TO_JOIN;
}

/* Sends the next packet, or at the end starts to drain. Returns the decoder's answer. */
static int feed_decoder(decoding *pass, AVPacket *packet)
{
    const int read = video_container_read(&pass->container, packet);
    if (read < 0) {
        if (read != AVERROR_EOF || pass->container.file->error)
            pass->faults.damaged = true;
        pass->draining = true;
        return avcodec_send_packet(pass->codec, NULL);
    }
    if (pass->packets++ == 0)
        pass->joined_midway = !pass->container.still && !(packet->flags & AV_PKT_FLAG_KEY);
    note_corruption(pass, packet);
    const int sent = avcodec_send_packet(pass->codec, packet);
    av_packet_unref(packet);
    return sent;
}

/* Skips what cannot be decoded. Gives 0, AVERROR_EOF or AVERROR(ENOMEM). */
static int decode_frame(file_reader *reader)
{
    decoding *pass = &reader->pass;
    for (;;) {
        int result = avcodec_receive_frame(pass->codec, reader->frame);
        if (result == 0 || result == AVERROR_EOF)
            return result;
        if (result == AVERROR(EAGAIN)) {
            if (pass->draining)
                return AVERROR_EOF;
            result = feed_decoder(pass, reader->packet);
        }
        if (result == AVERROR(ENOMEM))
            return result;
        if (result < 0)
            pass->faults.damaged = true;
    }
}

static double frame_time(const decoding *pass, const AVFrame *frame)
{
    const AVStream *stream = pass->container.stream;
    if (frame->best_effort_timestamp == AV_NOPTS_VALUE)
        return pass->next_time;
    const int64_t start = stream->start_time == AV_NOPTS_VALUE ? 0 : stream->start_time;
    return (double)av_sat_sub64(frame->best_effort_timestamp, start) * av_q2d(stream->time_base);
}

static video_picture describe_frame(const decoding *pass, AVFrame *frame)
{
    const video_container *container = &pass->container;
    const AVFrameSideData *own_matrix = av_frame_get_side_data(frame, AV_FRAME_DATA_DISPLAYMATRIX);
    const AVRational aspect = av_guess_sample_aspect_ratio(container->format, container->stream, frame);
    return (video_picture){
        .stored = frame,
        .orientation = video_orientation_from_matrix(own_matrix ? (const int32_t *)own_matrix->data
                                                                : video_container_display_matrix(container)),
        .time = frame_time(pass, frame),
        .duration = pass->frame_duration,
        .pixel_aspect = aspect.num > 0 ? av_q2d(aspect) : 1,
    };
}

static bool check_decoding(const decoding *pass, int result, siftcu_error *err)
{
    if (result == AVERROR(ENOMEM))
        return VIDEO_FAIL(err, "out of memory while decoding");
    if (result == 0 || pass->frames > 0)
        return true;
    if (pass->faults.too_large)
        return VIDEO_FAIL(err, "the picture's size is not between 1 pixel and %d megapixels",
                          SIFTCU_MAX_PIXELS / 1000000);
    return VIDEO_FAIL(err, "not a video or an image, or too damaged to give one picture");
}

static video_status read_file(video_reader *base, video_picture *picture, siftcu_error *err)
{
    file_reader *reader = (file_reader *)base;
    decoding *pass = &reader->pass;
    const int result = decode_frame(reader);
    if (!check_decoding(pass, result, err))
        return VIDEO_FAILED;

    if (pass->frames == 0 && pass->joined_midway)
        pass->faults.damaged = false;
    else if (pass->faults.damaged || reader->frame->decode_error_flags)
        base->damaged = true;
    if (result == AVERROR_EOF)
        return VIDEO_END;

    *picture = describe_frame(pass, reader->frame);
    pass->next_time = picture->time + picture->duration;
    pass->frames++;
    return VIDEO_FRAME;
}

static void close_file(video_reader *base)
{
    file_reader *reader = (file_reader *)base;
    av_frame_free(&reader->frame);
    av_packet_free(&reader->packet);
    end_pass(&reader->pass);
    free(reader);
}

video_reader *video_open_file(const char *path, siftcu_error *err)
{
    file_reader *reader = malloc(sizeof *reader);
    if (!reader) {
        (void)VIDEO_FAIL(err, "out of memory");
        return NULL;
    }
    *reader = (file_reader){
        .base = {.read = read_file, .rewind = rewind_file, .close = close_file},
        .path = path,
        .packet = av_packet_alloc(),
        .frame = av_frame_alloc(),
    };
    const bool allocated = (reader->packet && reader->frame) || VIDEO_FAIL(err, "out of memory");
    if (allocated && rewind_file(&reader->base, err))
        return &reader->base;
    close_file(&reader->base);
    return NULL;
}
