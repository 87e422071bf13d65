#include "video/readers/camera_device.h"

#include "video/error.h"

#include <fcntl.h>
#include <glob.h>
#include <libavutil/avstring.h>
#include <libavutil/common.h>
#include <libavutil/mem.h>
#include <linux/videodev2.h>
#include <math.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#define SMOOTH_FPS 29.9 /* takes in NTSC's 29.97 */
#define FPS_TOLERANCE 0.05

/* From the most wanted, at equal sizes: raw frames need no decoding and have no artefacts. */
static const struct {
    uint32_t code;
    const char *name, *alias;
} formats[] = {
    {V4L2_PIX_FMT_NV12, "nv12", "nv12"},          {V4L2_PIX_FMT_YUV420, "yuv420p", "yu12"},
    {V4L2_PIX_FMT_YUYV, "yuyv422", "yuyv"},       {V4L2_PIX_FMT_UYVY, "uyvy422", "uyvy"},
    {V4L2_PIX_FMT_YUV422P, "yuv422p", "422p"},    {V4L2_PIX_FMT_RGB24, "rgb24", "rgb3"},
    {V4L2_PIX_FMT_BGR24, "bgr24", "bgr3"},        {V4L2_PIX_FMT_GREY, "gray", "grey"},
    {V4L2_PIX_FMT_Y16, "gray16le", "y16"},        {V4L2_PIX_FMT_SBGGR8, "bayer_bggr8", "ba81"},
    {V4L2_PIX_FMT_SGBRG8, "bayer_gbrg8", "gbrg"}, {V4L2_PIX_FMT_SGRBG8, "bayer_grbg8", "grbg"},
    {V4L2_PIX_FMT_SRGGB8, "bayer_rggb8", "rggb"}, {V4L2_PIX_FMT_MJPEG, "mjpeg", "mjpg"},
    {V4L2_PIX_FMT_JPEG, "mjpeg", "jpeg"},         {V4L2_PIX_FMT_H264, "h264", "h264"},
};
enum { FORMAT_COUNT = FF_ARRAY_ELEMS(formats) };

/* FORMAT_COUNT if there is none of that name. */
static int find_format(const char *name)
{
    int i = 0;
    while (i < FORMAT_COUNT && av_strcasecmp(name, formats[i].name) != 0 && av_strcasecmp(name, formats[i].alias) != 0)
        i++;
    return i;
}

bool video_camera_explain(int number, siftcu_error *err)
{
    switch (number) {
    case ENOENT:
        return VIDEO_FAIL(err, "there is no such camera; siftcu camera --list shows those that are connected");
    case EACCES:
    case EPERM:
        return VIDEO_FAIL(err, "permission to use the camera was denied; on most systems, join the group `video`");
    case EBUSY:
        return VIDEO_FAIL(err, "the camera is busy: another program is using it");
    case ENODEV:
    case ENXIO:
        return VIDEO_FAIL(err, "the camera was unplugged");
    case ENOTTY:
    case EISDIR:
        return VIDEO_FAIL(err, "not a camera");
    default:
        return VIDEO_FAIL(err, "the camera failed: %s", strerror(number));
    }
}

/* Gives a descriptor, or a negated errno. A camera's metadata has a node too, which only device_caps tells apart. */
static int open_camera(const char *path, int access, struct v4l2_capability *about)
{
    const int descriptor = open(path, access | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (descriptor < 0)
        return -errno;
    *about = (struct v4l2_capability){0};
    const int failure = ioctl(descriptor, VIDIOC_QUERYCAP, about) == 0 ? 0 : errno == EINVAL ? ENOTTY : errno;
    const uint32_t abilities = about->capabilities & V4L2_CAP_DEVICE_CAPS ? about->device_caps : about->capabilities;
    if (!failure && abilities & V4L2_CAP_VIDEO_CAPTURE)
        return descriptor;
    close(descriptor);
    return failure ? -failure : -ENOTTY;
}

/* Gives 0, or an errno. */
static int probe(const char *path)
{
    struct v4l2_capability about;
    const int descriptor = open_camera(path, O_RDONLY, &about);
    return descriptor < 0 ? -descriptor : close(descriptor);
}

bool video_is_camera(const char *name)
{
    if (strcmp(name, VIDEO_FIRST_CAMERA) == 0 || av_strstart(name, "/dev/video", NULL) ||
        av_strstart(name, "/dev/v4l/", NULL))
        return true;
    /* Opening a named pipe would disturb its writer. */
    struct stat status;
    return stat(name, &status) == 0 && !S_ISFIFO(status.st_mode) && probe(name) == 0;
}

void video_visit_cameras(bool (*visit)(const char *path, void *state), void *state)
{
    glob_t nodes = {0};
    glob("/dev/video[0-9]", 0, NULL, &nodes);
    glob("/dev/video[0-9][0-9]*", GLOB_APPEND, NULL, &nodes);
    for (size_t i = 0; i < nodes.gl_pathc; i++)
        if (probe(nodes.gl_pathv[i]) != ENOTTY && !visit(nodes.gl_pathv[i], state))
            break;
    globfree(&nodes);
}

static bool add_mode(video_camera *camera, video_camera_mode mode, struct v4l2_fract interval)
{
    mode.fps = interval.numerator ? (double)interval.denominator / interval.numerator : 0;
    return av_dynarray2_add((void **)&camera->modes, &camera->mode_count, sizeof mode, (const uint8_t *)&mode);
}

/* Of a range of rates, the fastest. A driver that lists none gives a mode with an unknown rate. */
static bool add_rates(video_camera *camera, int descriptor, uint32_t code, video_camera_mode mode)
{
    struct v4l2_frmivalenum rate = {.pixel_format = code, .width = mode.width, .height = mode.height};
    for (; ioctl(descriptor, VIDIOC_ENUM_FRAMEINTERVALS, &rate) == 0; rate.index++)
        if (!add_mode(camera, mode, rate.type == V4L2_FRMIVAL_TYPE_DISCRETE ? rate.discrete : rate.stepwise.min))
            return false;
    return rate.index > 0 || add_mode(camera, mode, (struct v4l2_fract){0});
}

/* Of a range of sizes, the usual ones within it. */
static bool add_sizes(video_camera *camera, int descriptor, int format)
{
    static const struct v4l2_frmsize_discrete usual[] = {{320, 240}, {640, 480}, {1280, 720}, {1920, 1080}};
    struct v4l2_frmsizeenum size = {.pixel_format = formats[format].code};
    video_camera_mode mode = {0};
    av_strlcpy(mode.format, formats[format].name, sizeof mode.format);
    for (; ioctl(descriptor, VIDIOC_ENUM_FRAMESIZES, &size) == 0; size.index++) {
        const bool discrete = size.type == V4L2_FRMSIZE_TYPE_DISCRETE;
        for (size_t i = 0; i < (discrete ? 1 : FF_ARRAY_ELEMS(usual)); i++) {
            const struct v4l2_frmsize_stepwise *range = &size.stepwise;
            mode.width = (int)(discrete ? size.discrete.width
                                        : FFMAX(range->min_width, FFMIN(usual[i].width, range->max_width)));
            mode.height = (int)(discrete ? size.discrete.height
                                         : FFMAX(range->min_height, FFMIN(usual[i].height, range->max_height)));
            if (!add_rates(camera, descriptor, size.pixel_format, mode))
                return false;
        }
    }
    return true;
}

static bool add_formats(video_camera *camera, int descriptor)
{
    struct v4l2_fmtdesc offered = {.type = V4L2_BUF_TYPE_VIDEO_CAPTURE};
    for (; ioctl(descriptor, VIDIOC_ENUM_FMT, &offered) == 0; offered.index++)
        for (int i = 0; i < FORMAT_COUNT; i++)
            if (formats[i].code == offered.pixelformat && !add_sizes(camera, descriptor, i))
                return false;
    return true;
}

static bool take_first(const char *path, void *state)
{
    video_camera *camera = state;
    av_strlcpy(camera->path, path, sizeof camera->path);
    return false;
}

bool video_camera_query(video_camera *camera, const char *name, siftcu_error *err)
{
    *camera = (video_camera){0};
    if (strcmp(name, VIDEO_FIRST_CAMERA) != 0)
        take_first(name, camera);
    else
        video_visit_cameras(take_first, camera);
    if (!camera->path[0])
        return VIDEO_FAIL(err, "no camera is connected");

    struct v4l2_capability about;
    const int descriptor = open_camera(camera->path, O_RDWR, &about);
    if (descriptor < 0)
        return video_camera_explain(descriptor == -ENODEV || descriptor == -ENXIO ? ENOENT : -descriptor, err);
    memcpy(camera->name, about.card, sizeof about.card);
    const bool listed = add_formats(camera, descriptor);
    close(descriptor);
    if (!listed)
        return VIDEO_FAIL(err, "out of memory");
    return true;
}

void video_camera_free(video_camera *camera)
{
    av_freep(&camera->modes);
}

static bool fits(const video_camera_mode *mode, const video_camera_mode *wish)
{
    return (!wish->format[0] || strcmp(mode->format, wish->format) == 0) &&
           (!wish->width || (mode->width == wish->width && mode->height == wish->height)) &&
           (wish->fps == 0 || mode->fps == 0 || fabs(mode->fps - wish->fps) < FPS_TOLERANCE);
}

static bool is_better(const video_camera_mode *a, const video_camera_mode *b)
{
    const double a_pace = fmin(a->fps, SMOOTH_FPS), b_pace = fmin(b->fps, SMOOTH_FPS);
    const int64_t a_pixels = (int64_t)a->width * a->height, b_pixels = (int64_t)b->width * b->height;
    if (a_pace != b_pace)
        return a_pace > b_pace;
    if (a_pixels != b_pixels)
        return a_pixels > b_pixels;
    const int a_format = find_format(a->format), b_format = find_format(b->format);
    return a_format != b_format ? a_format < b_format : a->fps > b->fps;
}

bool video_camera_choose_mode(const video_camera *camera, const video_camera_mode *wish, video_camera_mode *chosen,
                              siftcu_error *err)
{
    *chosen = *wish;
    const int format = find_format(wish->format);
    if (format < FORMAT_COUNT)
        av_strlcpy(chosen->format, formats[format].name, sizeof chosen->format);
    const video_camera_mode *best = NULL;
    for (const video_camera_mode *mode = camera->modes; mode < camera->modes + camera->mode_count; mode++)
        if (fits(mode, chosen) && (!best || is_better(mode, best)))
            best = mode;
    if (best)
        *chosen = *best;
    if (chosen->fps == 0)
        chosen->fps = wish->fps;
    if (!best && camera->mode_count > 0)
        return VIDEO_FAIL(err, "the camera has no such mode; siftcu camera --list shows those it has");
    return true;
}
