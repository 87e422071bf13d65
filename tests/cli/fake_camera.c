/* Preloaded, this answers V4L2's ioctls on a regular file whose name ends in ".camera", so that libavdevice takes the
 * file for a camera and maps its buffers from it.
 *
 * FAKE_CAMERA_MODES  such as "YUYV 640 480 30,MJPG 1280 720 60"
 * FAKE_CAMERA_BYTES  in each frame; the buffers lie 8 MiB apart in the file
 * FAKE_CAMERA_FAULT  "forbidden", "busy", or "stall N", "unplug N" or "corrupt N", from frame N */
#include <dlfcn.h>
#include <errno.h>
#include <linux/videodev2.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

enum { BUFFERS = 4, BUFFER_SPACING = 8 << 20, MAX_MODES = 16 };

typedef struct mode {
    unsigned code, width, height, fps;
} mode;

static mode modes[MAX_MODES], current;
static unsigned mode_count, frame_bytes;
static char fault[16];
static long first_faulty_frame;

static double started, queued_at[BUFFERS];
static unsigned queue[BUFFERS], queue_head, queue_tail;
static long next_frame, frames_given;

__attribute__((constructor)) static void read_settings(void)
{
    char code[5];
    const char *text = getenv("FAKE_CAMERA_MODES");
    for (mode *next = modes; text && mode_count < MAX_MODES; next++, mode_count++) {
        sscanf(text + (*text == ','), "%4s %u %u %u", code, &next->width, &next->height, &next->fps);
        next->code = v4l2_fourcc(code[0], code[1], code[2], code[3]);
        text = strchr(text + 1, ',');
    }
    current = modes[0];
    frame_bytes = atoi(getenv("FAKE_CAMERA_BYTES"));
    sscanf(getenv("FAKE_CAMERA_FAULT"), "%15s %ld", fault, &first_faulty_frame);
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + 1e-9 * time.tv_nsec;
}

static bool suffers(const char *name)
{
    return strcmp(fault, name) == 0 && frames_given >= first_faulty_frame;
}

/* The index-th mode that has the wanted fields that are not 0, and that differs from the mode before in so many of
 * its first fields. */
static const mode *enumerate(mode wanted, unsigned index, int fields)
{
    for (const mode *each = modes; each < modes + mode_count; each++) {
        const bool fits = (!wanted.code || each->code == wanted.code) && (!wanted.width || each->width == wanted.width);
        if (fits && (each == modes || memcmp(each, each - 1, fields * sizeof(unsigned)) != 0) && index-- == 0)
            return each;
    }
    return NULL;
}

static int answer_enumeration(unsigned request, void *argument)
{
    struct v4l2_fmtdesc *format = argument;
    struct v4l2_frmsizeenum *size = argument;
    struct v4l2_frmivalenum *rate = argument;
    const mode *found = NULL;
    if (request == VIDIOC_ENUM_FMT && (found = enumerate((mode){0}, format->index, 1))) {
        format->pixelformat = found->code;
    } else if (request == VIDIOC_ENUM_FRAMESIZES &&
               (found = enumerate((mode){.code = size->pixel_format}, size->index, 3))) {
        size->type = V4L2_FRMSIZE_TYPE_DISCRETE;
        size->discrete = (struct v4l2_frmsize_discrete){found->width, found->height};
    } else if (request == VIDIOC_ENUM_FRAMEINTERVALS &&
               (found = enumerate((mode){.code = rate->pixel_format, .width = rate->width}, rate->index, 4))) {
        rate->type = V4L2_FRMIVAL_TYPE_DISCRETE;
        rate->discrete = (struct v4l2_fract){1, found->fps};
    }
    return found ? 0 : EINVAL;
}

/* A frame is lost if no buffer was queued when it was taken. */
static int dequeue(struct v4l2_buffer *buffer)
{
    if (suffers("unplug"))
        return ENODEV;
    if (suffers("stall") || queue_head == queue_tail)
        return EAGAIN;
    const unsigned index = queue[queue_head % BUFFERS];
    while (started + (double)next_frame / current.fps < queued_at[index])
        next_frame++;
    const double taken = started + (double)next_frame / current.fps;
    if (taken > now())
        return EAGAIN;
    buffer->index = index;
    buffer->bytesused = suffers("corrupt") && frames_given % 2 ? 100 : frame_bytes;
    buffer->timestamp = (struct timeval){(time_t)taken, (long)((taken - (time_t)taken) * 1e6)};
    queue_head++;
    next_frame++;
    frames_given++;
    return 0;
}

static int answer(unsigned request, void *argument)
{
    struct v4l2_pix_format *picture = &((struct v4l2_format *)argument)->fmt.pix;
    struct v4l2_captureparm *timing = &((struct v4l2_streamparm *)argument)->parm.capture;
    struct v4l2_buffer *buffer = argument;
    switch (request) {
    case VIDIOC_QUERYCAP:
        *(struct v4l2_capability *)argument =
            (struct v4l2_capability){.card = "Stand-in", .capabilities = V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_STREAMING};
        return suffers("forbidden") ? EACCES : 0;
    case VIDIOC_S_FMT:
        current = (mode){picture->pixelformat, picture->width, picture->height, current.fps};
        return suffers("busy") ? EBUSY : 0;
    case VIDIOC_S_PARM:
        current.fps = timing->timeperframe.denominator / timing->timeperframe.numerator;
        return 0;
    case VIDIOC_G_PARM:
        *timing = (struct v4l2_captureparm){.capability = V4L2_CAP_TIMEPERFRAME, .timeperframe = {1, current.fps}};
        return 0;
    case VIDIOC_REQBUFS:
        ((struct v4l2_requestbuffers *)argument)->count = BUFFERS;
        queue_head = queue_tail = next_frame = 0;
        return 0;
    case VIDIOC_QUERYBUF:
        buffer->length = BUFFER_SPACING;
        buffer->m.offset = buffer->index * BUFFER_SPACING;
        return 0;
    case VIDIOC_QBUF:
        queue[queue_tail++ % BUFFERS] = buffer->index;
        queued_at[buffer->index] = now();
        return 0;
    case VIDIOC_STREAMON:
        fprintf(stderr, "streaming %.4s %u %u %u\n", (char *)&current.code, current.width, current.height, current.fps);
        started = now();
        return 0;
    case VIDIOC_DQBUF:
        return dequeue(buffer);
    case VIDIOC_G_INPUT:
        *(int *)argument = 0;
        return 0;
    case VIDIOC_ENUMINPUT:
    case VIDIOC_STREAMOFF:
        return 0;
    default:
        return answer_enumeration(request, argument);
    }
}

static bool is_camera(int descriptor)
{
    char link[32], path[4096];
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    const ssize_t length = readlink(link, path, sizeof path);
    return length > 7 && memcmp(path + length - 7, ".camera", 7) == 0;
}

int ioctl(int descriptor, unsigned long request, ...)
{
    va_list arguments;
    va_start(arguments, request);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);
    if (_IOC_TYPE(request) != 'V' || !is_camera(descriptor))
        return ((int (*)(int, unsigned long, ...))dlsym(RTLD_NEXT, "ioctl"))(descriptor, request, argument);
    errno = answer(request, argument);
    return errno ? -1 : 0;
}
