/* Captures from a V4L2 camera through libavdevice. */
#include "video/clock.h"
#include "video/decode/decoder.h"
#include "video/error.h"
#include "video/readers/camera_device.h"
#include "video/readers/reader.h"

#include <dlfcn.h>
#include <libavdevice/version.h>
#include <libavformat/avformat.h>
#include <libavutil/time.h>

#define LIBAVDEVICE "libavdevice.so." AV_STRINGIFY(LIBAVDEVICE_VERSION_MAJOR)
#define NAP_MICROSECONDS 100 /* libavdevice offers nothing to wait on */
#define FALLBACK_FRAME_RATE 30
#define OLDEST_STAMP 60 /* seconds; a stamp further back, or ahead, is by some other clock */

typedef struct camera_reader {
    video_reader base;
    AVFormatContext *format;
    video_decoder *decoder;
    AVPacket *newer;
    bool skips; /* its frames can be decoded without those before */
    double frame_duration;
    int64_t captures;    /* from the first that was decoded */
    int64_t first_stamp; /* AV_NOPTS_VALUE before then */
} camera_reader;

/* Loaded only now: it brings dozens of libraries, which would slow every other command's start. */
static const AVInputFormat *load_v4l2(siftcu_error *err)
{
    void *library = dlopen(LIBAVDEVICE, RTLD_LAZY);
    void (*register_all)(void) = library ? (void (*)(void))dlsym(library, "avdevice_register_all") : NULL;
    if (!register_all)
        return VIDEO_FAIL_AS(NULL, err, "a camera needs libavdevice: %s", dlerror());
    register_all();
    const AVInputFormat *v4l2 = av_find_input_format("v4l2");
    if (!v4l2)
        (void)VIDEO_FAIL(err, "this libavdevice was built without V4L2");
    return v4l2;
}

static int describe_mode(AVDictionary **options, const video_camera_mode *mode)
{
    char size[32], rate[32];
    snprintf(size, sizeof size, "%dx%d", mode->width, mode->height);
    snprintf(rate, sizeof rate, "%.6f", mode->fps);
    int result = mode->format[0] ? av_dict_set(options, "input_format", mode->format, 0) : 0;
    if (result >= 0 && mode->width)
        result = av_dict_set(options, "video_size", size, 0);
    return result >= 0 && mode->fps > 0 ? av_dict_set(options, "framerate", rate, 0) : result;
}

static bool open_device(camera_reader *reader, const char *path, const video_camera_mode *mode, siftcu_error *err)
{
    const AVInputFormat *v4l2 = load_v4l2(err);
    if (!v4l2)
        return false;
    AVDictionary *options = NULL;
    reader->format = avformat_alloc_context();
    int result = reader->format ? describe_mode(&options, mode) : AVERROR(ENOMEM);
    if (result >= 0) {
        /* A blocking read could not be interrupted, and a parser would hold each frame until the next. */
        reader->format->flags |= AVFMT_FLAG_NONBLOCK | AVFMT_FLAG_NOPARSE | AVFMT_FLAG_NOFILLIN;
        result = avformat_open_input(&reader->format, path, v4l2, &options);
    }
    av_dict_free(&options);
    if (result < 0)
        return video_camera_explain(AVUNERROR(result), err);
    return true;
}

static double capture_time(int64_t stamp)
{
    const double now = clock_seconds(), stamped = (double)stamp / AV_TIME_BASE;
    return stamped <= now && stamped > now - OLDEST_STAMP ? stamped : now;
}

static void count_capture(camera_reader *reader, bool used)
{
    if (!used && reader->captures > 0)
        reader->base.dropped++;
    reader->captures += used || reader->captures > 0;
}

/* A buffer that the driver marks as corrupt comes as an empty packet. */
static int read_if_ready(camera_reader *reader, AVPacket *packet)
{
    const int result = av_read_frame(reader->format, packet);
    if (result < 0 || packet->size > 0)
        return result;
    av_packet_unref(packet);
    count_capture(reader, false);
    return AVERROR(EAGAIN);
}

/* The driver gives its oldest frame first. */
static void skip_to_newest(camera_reader *reader, AVPacket *packet)
{
    while (reader->skips && clock_seconds() - capture_time(packet->pts) > reader->frame_duration &&
           !video_is_cancelled(reader->base.request) && read_if_ready(reader, reader->newer) >= 0) {
        count_capture(reader, false);
        av_packet_unref(packet);
        av_packet_move_ref(packet, reader->newer);
    }
}

static bool capture(void *state, AVPacket *packet)
{
    camera_reader *reader = state;
    siftcu_error *cause = &reader->base.damage.cause;
    const double timeout = reader->base.request->params.options.timeout, deadline = clock_seconds() + timeout;
    int result;
    while ((result = read_if_ready(reader, packet)) == AVERROR(EAGAIN)) {
        if (video_is_cancelled(reader->base.request))
            return false;
        if (clock_seconds() > deadline)
            return VIDEO_FAIL(cause, "the camera has stalled: it gave no frame for %g s", timeout);
        av_usleep(NAP_MICROSECONDS);
    }
    if (result < 0)
        return video_camera_explain(AVUNERROR(result), cause);
    skip_to_newest(reader, packet);
    count_capture(reader, true);
    return true;
}

static video_status read_camera(video_reader *base, video_picture *picture, siftcu_error *err)
{
    camera_reader *reader = (camera_reader *)base;
    const video_status status = video_decoder_read(reader->decoder, picture, err);
    base->dropped += picture->faults.lost;
    if (status != VIDEO_FRAME)
        return base->damage.cause.message[0] ? VIDEO_END : status;

    const int64_t stamp = picture->stored->pts;
    if (reader->first_stamp == AV_NOPTS_VALUE)
        reader->first_stamp = stamp;
    picture->frame = (video_frame){
        .index = reader->captures - 1,
        .time = (double)av_sat_sub64(stamp, reader->first_stamp) / AV_TIME_BASE,
        .duration = reader->frame_duration,
        .captured = capture_time(stamp),
    };
    return VIDEO_FRAME;
}

static bool open_decoder(camera_reader *reader, siftcu_error *err)
{
    const AVStream *stream = reader->format->streams[0];
    const AVRational rate = stream->avg_frame_rate;
    reader->frame_duration = rate.num > 0 && rate.den > 0 ? 1 / av_q2d(rate) : 1.0 / FALLBACK_FRAME_RATE;
    reader->skips = stream->codecpar->codec_id != AV_CODEC_ID_H264;
    const video_decoder_params params = {
        .codec = stream->codecpar,
        .time_base = stream->time_base,
        .device = VIDEO_NO_DEVICE,
        .low_delay = true,
    };
    reader->newer = av_packet_alloc();
    if (!reader->newer)
        return VIDEO_FAIL(err, "out of memory");
    return video_decoder_open(&reader->decoder, &params, (video_feed){capture, reader}, err);
}

/* Packets point into the driver's buffers, so they go first. */
static void close_camera(video_reader *base)
{
    camera_reader *reader = (camera_reader *)base;
    av_packet_free(&reader->newer);
    video_decoder_close(reader->decoder);
    avformat_close_input(&reader->format);
    free(reader);
}

bool video_open_camera(video_reader **out, const video_request *request, siftcu_error *err)
{
    camera_reader *reader = video_allocate(sizeof *reader, err);
    if (!reader)
        return false;
    reader->base = (video_reader){.read = read_camera, .close = close_camera, .request = request, .info.live = true};
    reader->base.waits_for_device = reader->base.newest_only = true;
    reader->first_stamp = AV_NOPTS_VALUE;
    *out = &reader->base;
    video_camera camera;
    video_camera_mode mode;
    const bool opened = video_camera_query(&camera, request->params.input, err) &&
                        video_camera_choose_mode(&camera, &request->params.options.mode, &mode, err) &&
                        open_device(reader, camera.path, &mode, err) && open_decoder(reader, err);
    video_camera_free(&camera);
    return opened;
}
