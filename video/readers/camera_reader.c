/* Finds a V4L2 camera that works, and decodes its newest frames. */
#include "video/clock.h"
#include "video/decode/decoder.h"
#include "video/error.h"
#include "video/readers/camera_capture.h"
#include "video/readers/reader.h"

#define WAIT_MILLISECONDS 20 /* between looks at whether the request was cancelled */
#define OLDEST_STAMP 60      /* seconds; a stamp further back, or ahead, is by some other clock */

typedef struct camera_reader {
    video_reader base;
    video_capture *capture;
    video_decoder *decoder;
    AVPacket *newer;
    int64_t captures;    /* from the first that was decoded */
    int64_t first_stamp; /* AV_NOPTS_VALUE before then */
} camera_reader;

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

/* Gives 0, or an errno. */
static int read_if_ready(camera_reader *reader, AVPacket *packet, int milliseconds)
{
    const int failure = video_capture_read(reader->capture, packet, milliseconds);
    if (failure != EBADMSG)
        return failure;
    count_capture(reader, false);
    return EAGAIN;
}

/* The driver gives its oldest frame first. One of H.264 cannot be decoded without those before. */
static void skip_to_newest(camera_reader *reader, AVPacket *packet)
{
    if (reader->capture->codec->codec_id == AV_CODEC_ID_H264)
        return;
    while (clock_seconds() - capture_time(packet->pts) > reader->capture->frame_duration &&
           !video_is_cancelled(reader->base.request) && read_if_ready(reader, reader->newer, 0) == 0) {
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
    int failure;
    while ((failure = read_if_ready(reader, packet, WAIT_MILLISECONDS)) == EAGAIN) {
        if (video_is_cancelled(reader->base.request))
            return false;
        if (clock_seconds() > deadline)
            return VIDEO_FAIL(cause, "the camera has stalled: it gave no frame for %g s", timeout);
    }
    if (failure)
        return video_camera_explain(failure, cause);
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
        .duration = reader->capture->frame_duration,
        .captured = capture_time(stamp),
    };
    return VIDEO_FRAME;
}

static bool open_decoder(camera_reader *reader, siftcu_error *err)
{
    const video_decoder_params params = {
        .codec = reader->capture->codec,
        .time_base = AV_TIME_BASE_Q,
        .device = VIDEO_NO_DEVICE,
        .low_delay = true,
    };
    reader->newer = av_packet_alloc();
    if (!reader->newer)
        return VIDEO_FAIL(err, "out of memory");
    return video_decoder_open(&reader->decoder, &params, (video_feed){capture, reader}, err);
}

static void close_camera(video_reader *base)
{
    camera_reader *reader = (camera_reader *)base;
    av_packet_free(&reader->newer);
    video_decoder_close(reader->decoder);
    video_capture_close(&reader->capture);
    free(reader);
}

/* Only cameras of the best kind are tried, so that an infrared one never stands in for a colour one that failed. */
typedef struct camera_search {
    video_capture **capture; /* NULL until one has started */
    const video_camera_mode *wish;
    video_camera_kind best_kind;
    int tried;
    siftcu_error *err; /* of the first that was tried */
} camera_search;

static video_camera_kind find_kind(const char *path)
{
    video_camera camera;
    video_camera_query(&camera, path, &(video_camera_mode){0}, &(siftcu_error){0});
    video_camera_free(&camera);
    return camera.kind;
}

static bool note_kind(const char *path, void *state)
{
    camera_search *search = state;
    const video_camera_kind kind = find_kind(path);
    search->best_kind = FFMIN(search->best_kind, kind);
    return kind != VIDEO_CAMERA_COLOUR;
}

/* A busy camera ends the search: it works, so it is the one that the user expects. */
static bool try_camera(const char *path, void *state)
{
    camera_search *search = state;
    if (find_kind(path) != search->best_kind)
        return true;
    video_camera camera;
    siftcu_error err;
    const video_camera_offer *offer =
        video_camera_query(&camera, path, search->wish, &err) ? video_camera_choose(&camera, search->wish, &err) : NULL;
    const int failure = offer ? video_capture_open(search->capture, path, offer, &err) : EINVAL;
    video_camera_free(&camera);
    if (!failure)
        return false;
    video_capture_close(search->capture);
    if (search->tried++ == 0 || failure == EBUSY)
        *search->err = err;
    return failure != EBUSY;
}

static bool start_camera(video_capture **capture, const video_source_params *params, siftcu_error *err)
{
    camera_search search = {capture, &params->options.mode, VIDEO_CAMERA_UNUSABLE, .err = err};
    video_visit_cameras(params->input, note_kind, &search);
    video_visit_cameras(params->input, try_camera, &search);
    if (*capture)
        return true;
    if (search.best_kind == VIDEO_CAMERA_RAW)
        return VIDEO_FAIL(err, "the camera is a raw sensor, which needs libcamera; relay it to a v4l2loopback device, "
                               "as v4l2-relayd does");
    if (search.tried == 0)
        return VIDEO_FAIL(err, "no camera is connected");
    return false;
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
    return start_camera(&reader->capture, &request->params, err) && open_decoder(reader, err);
}
