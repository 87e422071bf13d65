/* Preloaded, this answers V4L2's ioctls on a regular file whose name ends in ".camera", whose buffers are mapped from
 * the file. videoN.camera stands in for /dev/videoN, and has the Nth of the settings that semicolons part.
 *
 * FAKE_CAMERA_MODES  such as "YUYV 640 480 30,MJPG 1280 720 60". A rate of 0 is not told, nor is a size of 0 0.
 *                    "YUYV 32-1600/16 32-1200/2 5-90" has ranges, with their steps.
 * FAKE_CAMERA_FAULT  "forbidden", "busy", "idle" or "raw", or "stall N", "unplug N", "corrupt N" or "flag N" from frame
 * N FAKE_CAMERA_NAME FAKE_CAMERA_BYTES  in each frame; the buffers lie 8 MiB apart in the file FAKE_CAMERA_STRIDE the
 * bytes from row to row, or 0 */
#include <dlfcn.h>
#include <errno.h>
#include <glob.h>
#include <linux/videodev2.h>
#include <poll.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

enum { BUFFERS = 4, BUFFER_SPACING = 8 << 20, MAX_MODES = 16, UNTOLD_FPS = 25 };

typedef struct range {
    unsigned least, most, step; /* one value has no most */
} range;

typedef struct mode {
    unsigned code;
    range width, height, fps;
} mode;

/* Of the camera that was last asked. */
static int node = -1;
static mode modes[MAX_MODES];
static unsigned mode_count;
static char fault[16];
static long first_faulty_frame;

static struct {
    unsigned code, width, height, fps;
} current;
static double started, queued_at[BUFFERS];
static unsigned queue[BUFFERS], queue_head, queue_tail;
static long next_frame, frames_given;

/* It ends at a semicolon. */
static const char *setting(const char *name)
{
    const char *text = getenv(name);
    for (int i = 0; i < node && strchr(text, ';'); i++)
        text = strchr(text, ';') + 1;
    return text;
}

static range read_range(const char *text)
{
    range read = {.step = 1};
    sscanf(text, "%u-%u/%u", &read.least, &read.most, &read.step);
    return read;
}

static void turn_to(int wanted)
{
    if (node == wanted)
        return;
    node = wanted;
    char code[5], width[16], height[16], fps[16];
    const char *text = setting("FAKE_CAMERA_MODES");
    for (mode_count = 0; mode_count == 0 || *text++ == ','; text += strcspn(text, ",;")) {
        sscanf(text, "%4s %15s %15s %15[^,;]", code, width, height, fps);
        modes[mode_count++] = (mode){v4l2_fourcc(code[0], code[1], code[2], code[3]), read_range(width),
                                     read_range(height), read_range(fps)};
    }
    current.fps = modes[0].fps.least ? modes[0].fps.least : UNTOLD_FPS;
    first_faulty_frame = 0;
    sscanf(setting("FAKE_CAMERA_FAULT"), "%15[a-z] %ld", fault, &first_faulty_frame);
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

/* The index-th mode of that code and width, where those are not 0, that differs from the mode before in its first
 * bytes. */
static const mode *enumerate(unsigned code, unsigned width, unsigned index, size_t bytes)
{
    for (const mode *each = modes; each < modes + mode_count; each++) {
        const bool fits = (!code || each->code == code) && (!width || each->width.most || each->width.least == width);
        if (fits && (each == modes || memcmp(each, each - 1, bytes) != 0) && index-- == 0)
            return each;
    }
    return NULL;
}

static int enumerate_formats(struct v4l2_fmtdesc *format)
{
    const mode *found = enumerate(0, 0, format->index, offsetof(mode, width));
    if (!found)
        return EINVAL;
    format->pixelformat = found->code;
    return 0;
}

static int enumerate_sizes(struct v4l2_frmsizeenum *size)
{
    const mode *found = enumerate(size->pixel_format, 0, size->index, offsetof(mode, fps));
    if (!found || !found->width.least)
        return EINVAL;
    const range width = found->width, height = found->height;
    if (width.most) {
        size->type = width.step > 1 ? V4L2_FRMSIZE_TYPE_STEPWISE : V4L2_FRMSIZE_TYPE_CONTINUOUS;
        size->stepwise =
            (struct v4l2_frmsize_stepwise){width.least, width.most, width.step, height.least, height.most, height.step};
    } else {
        size->type = V4L2_FRMSIZE_TYPE_DISCRETE;
        size->discrete = (struct v4l2_frmsize_discrete){width.least, height.least};
    }
    return 0;
}

static int enumerate_rates(struct v4l2_frmivalenum *rate)
{
    const mode *found = enumerate(rate->pixel_format, rate->width, rate->index, sizeof(mode));
    if (!found || !found->fps.least)
        return EINVAL;
    if (found->fps.most) {
        rate->type = V4L2_FRMIVAL_TYPE_CONTINUOUS;
        rate->stepwise = (struct v4l2_frmival_stepwise){{1, found->fps.most}, {1, found->fps.least}, {1, 1}};
    } else {
        rate->type = V4L2_FRMIVAL_TYPE_DISCRETE;
        rate->discrete = (struct v4l2_fract){1, found->fps.least};
    }
    return 0;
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
    buffer->bytesused = suffers("corrupt") && frames_given % 2 ? 100 : atoi(setting("FAKE_CAMERA_BYTES"));
    buffer->flags = suffers("flag") && frames_given % 2 ? V4L2_BUF_FLAG_ERROR : 0;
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
    struct v4l2_capability *about = argument;
    struct v4l2_buffer *buffer = argument;
    switch (request) {
    case VIDIOC_QUERYCAP:
        *about = (struct v4l2_capability){.device_caps = V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_STREAMING};
        about->device_caps |= suffers("raw") ? V4L2_CAP_IO_MC : 0;
        about->capabilities = about->device_caps | V4L2_CAP_DEVICE_CAPS;
        sscanf(setting("FAKE_CAMERA_NAME"), "%31[^;]", (char *)about->card);
        return suffers("forbidden") ? EACCES : 0;
    case VIDIOC_G_FMT:
        *picture = (struct v4l2_pix_format){.width = 160, .height = 120, .pixelformat = modes[0].code};
        return 0;
    case VIDIOC_S_FMT:
        current.code = picture->pixelformat;
        current.width = picture->width;
        current.height = picture->height;
        picture->bytesperline = atoi(setting("FAKE_CAMERA_STRIDE"));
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
        if (suffers("raw") || suffers("idle"))
            return EPIPE;
        fprintf(stderr, "streaming %.4s %u %u %u from %d\n", (char *)&current.code, current.width, current.height,
                current.fps, node);
        started = now();
        return 0;
    case VIDIOC_DQBUF:
        return dequeue(buffer);
    case VIDIOC_ENUM_FMT:
        return enumerate_formats(argument);
    case VIDIOC_ENUM_FRAMESIZES:
        return enumerate_sizes(argument);
    case VIDIOC_ENUM_FRAMEINTERVALS:
        return enumerate_rates(argument);
    default:
        return ENOTTY;
    }
}

/* Its number, or -1 if it is no camera. */
static int find_node(int descriptor)
{
    char link[32], path[4096] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    const ssize_t length = readlink(link, path, sizeof path - 1);
    if (length < 7 || strcmp(path + length - 7, ".camera") != 0)
        return -1;
    int number = 0;
    sscanf(basename(path), "video%d", &number);
    return number;
}

int ioctl(int descriptor, unsigned long request, ...)
{
    va_list arguments;
    va_start(arguments, request);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);
    if (_IOC_TYPE(request) != 'V' || find_node(descriptor) < 0)
        return ((typeof(ioctl) *)dlsym(RTLD_NEXT, "ioctl"))(descriptor, request, argument);
    turn_to(find_node(descriptor));
    errno = answer(request, argument);
    return errno ? -1 : 0;
}

/* A regular file is always ready, so this naps instead. */
int poll(struct pollfd *files, nfds_t count, int milliseconds)
{
    if (count == 1 && milliseconds > 0 && find_node(files->fd) >= 0)
        usleep(100);
    return ((typeof(poll) *)dlsym(RTLD_NEXT, "poll"))(files, count, milliseconds);
}

int glob64(const char *pattern, int flags, int (*on_error)(const char *, int), glob64_t *found)
{
    char here[64];
    if (strncmp(pattern, "/dev/video", 10) == 0) {
        snprintf(here, sizeof here, "%s.camera", basename(pattern));
        pattern = here;
    }
    return ((typeof(glob64) *)dlsym(RTLD_NEXT, "glob64"))(pattern, flags, on_error, found);
}
