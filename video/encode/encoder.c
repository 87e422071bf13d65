#include "video/encode/encoder.h"

#include "video/error.h"
#include "video/pixels/pixel_format.h"

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/opt.h>
#include <libswscale/swscale.h>

enum {
    TICKS_PER_SECOND = 360000, /* a whole number to a frame at all the usual rates */
    BUFFER_BYTES = 1 << 16,
};

#if LIBAVFORMAT_VERSION_MAJOR >= 61
typedef const uint8_t *bytes_to_write;
#else
typedef uint8_t *bytes_to_write;
#endif

struct video_encoder {
    AVFormatContext *muxer;
    AVIOContext *io;
    AVCodecContext *codec;
    struct SwsContext *converter;
    AVFrame *frame;
    AVPacket *packet;
    int64_t frame_ticks;
    int64_t last_ticks, shift; /* the last picture's time in the video, and what was added to its own to give that */
};

static int write_file(void *file, bytes_to_write bytes, int count)
{
    return fwrite(bytes, 1, count, file) == (size_t)count ? count : AVERROR(errno);
}

static int64_t seek_file(void *file, int64_t offset, int whence)
{
    return fseeko(file, offset, whence) == 0 ? ftello(file) : AVERROR(errno);
}

static bool open_muxer(video_encoder *encoder, const video_encoder_params *params, siftcu_error *err)
{
    if (!video_check(avformat_alloc_output_context2(
                         &encoder->muxer, av_guess_format(NULL, strrchr(params->name, '.'), NULL), NULL, NULL),
                     err))
        return false;
    uint8_t *buffer = av_malloc(BUFFER_BYTES);
    if (buffer)
        encoder->io = avio_alloc_context(buffer, BUFFER_BYTES, 1, params->file, NULL, write_file,
                                         ftello(params->file) >= 0 ? seek_file : NULL);
    if (!encoder->io) {
        av_free(buffer);
        return VIDEO_FAIL(err, "out of memory");
    }
    encoder->muxer->pb = encoder->io;
    return true;
}

static bool open_codec(video_encoder *encoder, const video_encoder_params *params, siftcu_error *err)
{
    const AVCodec *x264 = avcodec_find_encoder_by_name("libx264");
    if (!x264)
        return VIDEO_FAIL(err, "this FFmpeg was built without libx264");
    AVCodecContext *codec = encoder->codec = avcodec_alloc_context3(x264);
    if (!codec)
        return VIDEO_FAIL(err, "out of memory");
    codec->width = params->width;
    codec->height = params->height;
    codec->sample_aspect_ratio = (AVRational){1, 1};
    codec->pix_fmt = AV_PIX_FMT_YUV420P;
    codec->color_range = AVCOL_RANGE_MPEG;
    codec->colorspace = AVCOL_SPC_BT709;
    codec->color_primaries = AVCOL_PRI_BT709;
    codec->color_trc = AVCOL_TRC_BT709;
    codec->time_base = (AVRational){1, TICKS_PER_SECOND};
    codec->framerate = av_d2q(1 / params->frame_duration, 100000);
    codec->max_b_frames = 0; /* with them, uneven times would give the video a wrong length */
    codec->thread_count = 0;
    if (encoder->muxer->oformat->flags & AVFMT_GLOBALHEADER)
        codec->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    return video_check(av_opt_set(codec->priv_data, "preset", "veryfast", 0), err) &&
           video_check(av_opt_set(codec->priv_data, "crf", "18", 0), err) &&
           video_check(avcodec_open2(codec, x264, NULL), err);
}

static bool open_converter(video_encoder *encoder, siftcu_error *err)
{
    const AVCodecContext *codec = encoder->codec;
    encoder->converter = sws_getContext(codec->width, codec->height, AV_PIX_FMT_RGB24, codec->width, codec->height,
                                        codec->pix_fmt, SWS_BILINEAR | SWS_ACCURATE_RND, NULL, NULL, NULL);
    encoder->packet = av_packet_alloc();
    if (!encoder->converter || !encoder->packet)
        return VIDEO_FAIL(err, "out of memory");
    const int *bt709 = sws_getCoefficients(SWS_CS_ITU709), unchanged = 1 << 16;
    return video_reserve_frame(&encoder->frame, codec->pix_fmt, codec->width, codec->height, err) &&
           video_check(sws_setColorspaceDetails(encoder->converter, bt709, 1, bt709, 0, 0, unchanged, unchanged), err);
}

static bool write_header(const video_encoder *encoder, siftcu_error *err)
{
    AVStream *stream = avformat_new_stream(encoder->muxer, NULL);
    if (!stream)
        return VIDEO_FAIL(err, "out of memory");
    stream->time_base = encoder->codec->time_base;
    stream->avg_frame_rate = encoder->codec->framerate;
    /* Initialising puts FFmpeg's name in the first tag. MP4 writes the second instead. */
    AVDictionary **tags = &encoder->muxer->metadata;
    return video_check(avcodec_parameters_from_context(stream->codecpar, encoder->codec), err) &&
           video_check(avformat_init_output(encoder->muxer, NULL), err) &&
           video_check(av_dict_set(tags, "encoder", VIDEO_ENCODER_SIGNATURE, 0), err) &&
           video_check(av_dict_set(tags, "encoding_tool", VIDEO_ENCODER_SIGNATURE, 0), err) &&
           video_check(avformat_write_header(encoder->muxer, NULL), err);
}

bool video_encoder_open(video_encoder **out, const video_encoder_params *params, siftcu_error *err)
{
    video_encoder *encoder = *out = video_allocate(sizeof *encoder, err);
    if (!encoder)
        return false;
    encoder->frame_ticks = FFMAX(llround(params->frame_duration * TICKS_PER_SECOND), 1);
    encoder->last_ticks = -encoder->frame_ticks;
    return open_muxer(encoder, params, err) && open_codec(encoder, params, err) && open_converter(encoder, err) &&
           write_header(encoder, err);
}

/* NULL drains the codec. */
static bool encode(const video_encoder *encoder, const AVFrame *frame, siftcu_error *err)
{
    AVPacket *packet = encoder->packet;
    int result = avcodec_send_frame(encoder->codec, frame);
    while (result >= 0 && (result = avcodec_receive_packet(encoder->codec, packet)) >= 0) {
        packet->duration = encoder->frame_ticks; /* counts only for the last */
        av_packet_rescale_ts(packet, encoder->codec->time_base, encoder->muxer->streams[0]->time_base);
        result = av_interleaved_write_frame(encoder->muxer, packet);
    }
    if (result == AVERROR(EAGAIN) || result == AVERROR_EOF)
        return true;
    return video_check(result, err);
}

static int64_t next_ticks(video_encoder *encoder, double time)
{
    const int64_t own = llround(time * TICKS_PER_SECOND);
    if (encoder->last_ticks < 0 || own + encoder->shift <= encoder->last_ticks)
        encoder->shift = encoder->last_ticks + encoder->frame_ticks - own;
    return encoder->last_ticks = own + encoder->shift;
}

bool video_encoder_add(video_encoder *encoder, const uint8_t *rgb, int stride, double time, siftcu_error *err)
{
    AVFrame *frame = encoder->frame;
    frame->pts = next_ticks(encoder, time);
    return video_check(av_frame_make_writable(frame), err) &&
           video_check(sws_scale(encoder->converter, (const uint8_t *[4]){rgb}, (int[4]){stride}, 0, frame->height,
                                 frame->data, frame->linesize),
                       err) &&
           encode(encoder, frame, err);
}

bool video_encoder_finish(video_encoder *encoder, siftcu_error *err)
{
    return encode(encoder, NULL, err) && video_check(av_write_trailer(encoder->muxer), err);
}

void video_encoder_free(video_encoder *encoder)
{
    if (!encoder)
        return;
    av_packet_free(&encoder->packet);
    av_frame_free(&encoder->frame);
    sws_freeContext(encoder->converter);
    avcodec_free_context(&encoder->codec);
    avformat_free_context(encoder->muxer);
    if (encoder->io)
        av_free(encoder->io->buffer);
    avio_context_free(&encoder->io);
    free(encoder);
}
