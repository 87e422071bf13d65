#include "video/readers/camera_capture.h"

#include "video/error.h"

#include <fcntl.h>
#include <libavutil/imgutils.h>
#include <linux/videodev2.h>
#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

#define CAPTURE V4L2_BUF_TYPE_VIDEO_CAPTURE
#define MAPPED_BUFFER .type = CAPTURE, .memory = V4L2_MEMORY_MMAP
#define MAX_RATE_TERM 100000
#define NO_SUCH_MODE EDOM /* which no driver gives */

/* Where the planes of a raw frame lie. A planar format's other planes are padded in proportion to its first. */
static int describe_raw_frames(video_capture *capture, const struct v4l2_pix_format *picture)
{
    const AVCodecParameters *codec = capture->codec;
    const int row = av_image_get_linesize(codec->format, codec->width, 0);
    const int stride = FFMAX((int)picture->bytesperline, row);
    capture->raw_bytes = av_image_get_buffer_size(codec->format, codec->width, codec->height, 1);
    if (capture->raw_bytes < 0 || av_image_fill_linesizes(capture->strides, codec->format, stride) < 0)
        return NO_SUCH_MODE;
    capture->strides[0] = stride;
    return 0;
}

/* Rather than refuse a format or a size, a driver puts another in its place. */
static int set_format(video_capture *capture, const video_camera_offer *offer)
{
    struct v4l2_format format = {.type = CAPTURE};
    struct v4l2_pix_format *picture = &format.fmt.pix;
    siftcu_size size = offer->size;
    if (!size.width && video_camera_ask(capture->descriptor, VIDIOC_G_FMT, &format) == 0)
        size = (siftcu_size){(int)picture->width, (int)picture->height};
    *picture = (struct v4l2_pix_format){.width = size.width, .height = size.height, .pixelformat = offer->format->code};
    const int failure = video_camera_ask(capture->descriptor, VIDIOC_S_FMT, &format);
    if (failure)
        return failure;
    if (picture->pixelformat != offer->format->code)
        return NO_SUCH_MODE;

    AVCodecParameters *codec = capture->codec;
    const AVCodecDescriptor *compressed = avcodec_descriptor_get_by_name(offer->format->name);
    codec->codec_type = AVMEDIA_TYPE_VIDEO;
    codec->codec_id = compressed ? compressed->id : AV_CODEC_ID_RAWVIDEO;
    codec->format = av_get_pix_fmt(offer->format->name);
    codec->width = (int)picture->width;
    codec->height = (int)picture->height;
    return compressed ? 0 : describe_raw_frames(capture, picture);
}

/* Many drivers have one rate, and some do not tell it. */
static int set_rate(video_capture *capture, double fps)
{
    struct v4l2_streamparm timing = {.type = CAPTURE};
    struct v4l2_fract *interval = &timing.parm.capture.timeperframe;
    capture->frame_duration = 1 / (fps > 0 ? fps : VIDEO_CAMERA_SMOOTH_FPS);
    if (video_camera_ask(capture->descriptor, VIDIOC_G_PARM, &timing) != 0)
        return 0;
    if (fps > 0 && timing.parm.capture.capability & V4L2_CAP_TIMEPERFRAME) {
        const AVRational rate = av_d2q(fps, MAX_RATE_TERM);
        *interval = (struct v4l2_fract){rate.den, rate.num};
        const int failure = video_camera_ask(capture->descriptor, VIDIOC_S_PARM, &timing);
        if (failure)
            return failure;
    }
    if (interval->numerator && interval->denominator)
        capture->frame_duration = (double)interval->numerator / interval->denominator;
    return 0;
}

static int add_buffer(video_capture *capture)
{
    struct v4l2_buffer buffer = {MAPPED_BUFFER, .index = capture->buffer_count};
    const int failure = video_camera_ask(capture->descriptor, VIDIOC_QUERYBUF, &buffer);
    if (failure)
        return failure;
    void *bytes = mmap(NULL, buffer.length, PROT_READ | PROT_WRITE, MAP_SHARED, capture->descriptor, buffer.m.offset);
    if (bytes == MAP_FAILED)
        return errno;
    capture->buffers[capture->buffer_count].bytes = bytes;
    capture->buffers[capture->buffer_count++].size = buffer.length;
    return video_camera_ask(capture->descriptor, VIDIOC_QBUF, &buffer);
}

static int start_streaming(video_capture *capture)
{
    struct v4l2_requestbuffers granted = {MAPPED_BUFFER, .count = VIDEO_CAPTURE_BUFFERS};
    int failure = video_camera_ask(capture->descriptor, VIDIOC_REQBUFS, &granted);
    while (!failure && capture->buffer_count < (int)FFMIN(granted.count, VIDEO_CAPTURE_BUFFERS))
        failure = add_buffer(capture);
    return failure ? failure : video_camera_ask(capture->descriptor, VIDIOC_STREAMON, &(int){CAPTURE});
}

static int start(video_capture *capture, const char *path, const video_camera_offer *offer)
{
    capture->descriptor = open(path, O_RDWR | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (capture->descriptor < 0)
        return errno;
    capture->codec = avcodec_parameters_alloc();
    int failure = capture->codec ? set_format(capture, offer) : ENOMEM;
    if (!failure)
        failure = set_rate(capture, offer->fps);
    return failure ? failure : start_streaming(capture);
}

int video_capture_open(video_capture **out, const char *path, const video_camera_offer *offer, siftcu_error *err)
{
    *out = calloc(1, sizeof **out);
    const int failure = *out ? start(*out, path, offer) : ENOMEM;
    if (failure == NO_SUCH_MODE)
        return VIDEO_FAIL_AS(failure, err, VIDEO_NO_SUCH_MODE);
    if (failure)
        video_camera_explain(failure, err);
    return failure;
}

static int copy_compressed_frame(AVPacket *packet, const uint8_t *bytes, int count)
{
    if (av_new_packet(packet, count) < 0)
        return ENOMEM;
    memcpy(packet->data, bytes, count);
    return 0;
}

static int copy_raw_frame(const video_capture *capture, AVPacket *packet, uint8_t *bytes, int count)
{
    const AVCodecParameters *codec = capture->codec;
    uint8_t *planes[4];
    const int needed = av_image_fill_pointers(planes, codec->format, codec->height, bytes, capture->strides);
    if (needed < 0 || count < needed)
        return EBADMSG;
    if (av_new_packet(packet, capture->raw_bytes) < 0)
        return ENOMEM;
    const int result = av_image_copy_to_buffer(packet->data, packet->size, (const uint8_t *const *)planes,
                                               capture->strides, codec->format, codec->width, codec->height, 1);
    return result < 0 ? AVUNERROR(result) : 0;
}

static int copy_frame(const video_capture *capture, AVPacket *packet, const struct v4l2_buffer *buffer)
{
    if (buffer->flags & V4L2_BUF_FLAG_ERROR || buffer->index >= (unsigned)capture->buffer_count || !buffer->bytesused)
        return EBADMSG;
    uint8_t *bytes = capture->buffers[buffer->index].bytes;
    const int count = (int)FFMIN(buffer->bytesused, capture->buffers[buffer->index].size);
    const int failure = capture->raw_bytes ? copy_raw_frame(capture, packet, bytes, count)
                                           : copy_compressed_frame(packet, bytes, count);
    packet->pts = buffer->timestamp.tv_sec * (int64_t)AV_TIME_BASE + buffer->timestamp.tv_usec;
    return failure;
}

int video_capture_read(video_capture *capture, AVPacket *packet, int milliseconds)
{
    /* Whatever ends the wait, the driver then says how things stand. */
    poll(&(struct pollfd){.fd = capture->descriptor, .events = POLLIN}, 1, milliseconds);
    struct v4l2_buffer buffer = {MAPPED_BUFFER};
    int failure = video_camera_ask(capture->descriptor, VIDIOC_DQBUF, &buffer);
    if (failure)
        return failure;
    const int copy_failure = copy_frame(capture, packet, &buffer);
    failure = video_camera_ask(capture->descriptor, VIDIOC_QBUF, &buffer);
    if (failure || copy_failure)
        av_packet_unref(packet);
    return failure ? failure : copy_failure;
}

/* The driver stops streaming when its last user has gone. */
void video_capture_close(video_capture **capture)
{
    video_capture *closing = *capture;
    if (!closing)
        return;
    for (int i = 0; i < closing->buffer_count; i++)
        munmap(closing->buffers[i].bytes, closing->buffers[i].size);
    if (closing->descriptor >= 0)
        close(closing->descriptor);
    avcodec_parameters_free(&closing->codec);
    free(closing);
    *capture = NULL;
}
