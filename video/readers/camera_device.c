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

#define FPS_TOLERANCE 0.05 /* takes NTSC's 29.97 for 30 */

/* Raw frames come first, since they need no decoding and have no artefacts. */
static const video_camera_format formats[] = {
    {"nv12", "nv12", V4L2_PIX_FMT_NV12, false},          {"yuv420p", "yu12", V4L2_PIX_FMT_YUV420, false},
    {"yuyv422", "yuyv", V4L2_PIX_FMT_YUYV, false},       {"uyvy422", "uyvy", V4L2_PIX_FMT_UYVY, false},
    {"yuv422p", "422p", V4L2_PIX_FMT_YUV422P, false},    {"rgb24", "rgb3", V4L2_PIX_FMT_RGB24, false},
    {"bgr24", "bgr3", V4L2_PIX_FMT_BGR24, false},        {"gray", "grey", V4L2_PIX_FMT_GREY, true},
    {"gray16le", "y16", V4L2_PIX_FMT_Y16, true},         {"bayer_bggr8", "ba81", V4L2_PIX_FMT_SBGGR8, false},
    {"bayer_gbrg8", "gbrg", V4L2_PIX_FMT_SGBRG8, false}, {"bayer_grbg8", "grbg", V4L2_PIX_FMT_SGRBG8, false},
    {"bayer_rggb8", "rggb", V4L2_PIX_FMT_SRGGB8, false}, {"mjpeg", "mjpg", V4L2_PIX_FMT_MJPEG, false},
    {"mjpeg", "jpeg", V4L2_PIX_FMT_JPEG, false},         {"h264", "h264", V4L2_PIX_FMT_H264, false},
};

int video_camera_ask(int descriptor, unsigned long request, void *argument)
{
    return TEMP_FAILURE_RETRY(ioctl(descriptor, request, argument)) < 0 ? errno : 0;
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
    *about = (struct v4l2_capability){0};
    const int descriptor = open(path, access | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (descriptor < 0)
        return -errno;
    const int failure = video_camera_ask(descriptor, VIDIOC_QUERYCAP, about);
    if (about->capabilities & V4L2_CAP_DEVICE_CAPS)
        about->capabilities = about->device_caps;
    if (!failure && about->capabilities & V4L2_CAP_VIDEO_CAPTURE)
        return descriptor;
    close(descriptor);
    return failure && failure != EINVAL ? -failure : -ENOTTY;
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

void video_visit_cameras(const char *name, bool (*visit)(const char *path, void *state), void *state)
{
    if (strcmp(name, VIDEO_FIRST_CAMERA) != 0) {
        visit(name, state);
        return;
    }
    glob_t nodes = {0};
    glob("/dev/video[0-9]", 0, NULL, &nodes);
    glob("/dev/video[0-9][0-9]*", GLOB_APPEND, NULL, &nodes);
    for (size_t i = 0; i < nodes.gl_pathc; i++)
        if (probe(nodes.gl_pathv[i]) != ENOTTY && !visit(nodes.gl_pathv[i], state))
            break;
    globfree(&nodes);
}

typedef struct survey {
    video_camera *camera;
    int descriptor;
    const video_camera_mode *wish;
} survey;

static bool add_offer(video_camera *camera, video_camera_offer offer)
{
    return av_dynarray2_add((void **)&camera->offers, &camera->offer_count, sizeof offer, (const uint8_t *)&offer);
}

static double rate_of(struct v4l2_fract interval)
{
    return interval.numerator ? (double)interval.denominator / interval.numerator : 0;
}

static bool add_rates(const survey *asked, video_camera_offer offer)
{
    const double wanted = asked->wish->fps;
    struct v4l2_frmivalenum rate = {
        .pixel_format = offer.format->code, .width = offer.size.width, .height = offer.size.height};
    for (; video_camera_ask(asked->descriptor, VIDIOC_ENUM_FRAMEINTERVALS, &rate) == 0; rate.index++) {
        if (rate.type == V4L2_FRMIVAL_TYPE_DISCRETE) {
            offer.fps = rate_of(rate.discrete);
        } else {
            offer.slowest = rate_of(rate.stepwise.max);
            offer.fastest = rate_of(rate.stepwise.min);
            offer.fps = fmax(offer.slowest, fmin(wanted > 0 ? wanted : VIDEO_CAMERA_SMOOTH_FPS, offer.fastest));
        }
        if (!add_offer(asked->camera, offer))
            return false;
    }
    offer.fps = wanted;
    return rate.index > 0 || add_offer(asked->camera, offer);
}

/* The longest side of the range that is no longer than the one wanted, or else its shortest. */
static int side_within(int wanted, int least, int most, int step)
{
    return least + FFMAX(FFMIN(wanted, most) - least, 0) / step * step;
}

static bool add_range_of_sizes(const survey *asked, video_camera_offer offer, struct v4l2_frmsize_stepwise range)
{
    static const siftcu_size usual[] = {{320, 240}, {640, 480}, {1280, 720}, {1920, 1080}};
    const siftcu_size wished = {asked->wish->width, asked->wish->height};
    offer.smallest = (siftcu_size){(int)range.min_width, (int)range.min_height};
    offer.largest = (siftcu_size){(int)range.max_width, (int)range.max_height};
    offer.step = (siftcu_size){FFMAX((int)range.step_width, 1), FFMAX((int)range.step_height, 1)};
    for (size_t i = 0; i < FF_ARRAY_ELEMS(usual); i++) {
        const siftcu_size wanted = wished.width ? wished : usual[i], last = offer.size;
        offer.size.width = side_within(wanted.width, offer.smallest.width, offer.largest.width, offer.step.width);
        offer.size.height = side_within(wanted.height, offer.smallest.height, offer.largest.height, offer.step.height);
        if ((offer.size.width != last.width || offer.size.height != last.height) && !add_rates(asked, offer))
            return false;
    }
    return true;
}

static bool add_sizes(const survey *asked, video_camera_offer offer)
{
    struct v4l2_frmsizeenum size = {.pixel_format = offer.format->code};
    for (; video_camera_ask(asked->descriptor, VIDIOC_ENUM_FRAMESIZES, &size) == 0; size.index++) {
        if (size.type != V4L2_FRMSIZE_TYPE_DISCRETE)
            return add_range_of_sizes(asked, offer, size.stepwise);
        offer.size = (siftcu_size){(int)size.discrete.width, (int)size.discrete.height};
        if (!add_rates(asked, offer))
            return false;
    }
    offer.size = (siftcu_size){asked->wish->width, asked->wish->height};
    return size.index > 0 || add_rates(asked, offer);
}

static bool add_formats(const survey *asked)
{
    struct v4l2_fmtdesc offered = {.type = V4L2_BUF_TYPE_VIDEO_CAPTURE};
    for (; video_camera_ask(asked->descriptor, VIDIOC_ENUM_FMT, &offered) == 0; offered.index++)
        for (const video_camera_format *format = formats; format < formats + FF_ARRAY_ELEMS(formats); format++)
            if (format->code == offered.pixelformat && !add_sizes(asked, (video_camera_offer){.format = format}))
                return false;
    return true;
}

/* An infrared camera for face recognition may claim a colour format. Its name gives it away, or else its pictures,
 * which are square or upright. */
static video_camera_kind judge_kind(const video_camera *camera)
{
    const bool is_named_infrared = strstr(camera->name, "IR ") || av_stristr(camera->name, "infrared");
    video_camera_kind best = VIDEO_CAMERA_UNUSABLE;
    for (const video_camera_offer *offer = camera->offers; offer < camera->offers + camera->offer_count; offer++) {
        const bool is_narrow = offer->size.width > 0 && offer->size.width <= offer->size.height;
        const video_camera_kind in_colour = is_named_infrared || is_narrow ? VIDEO_CAMERA_SUSPECT : VIDEO_CAMERA_COLOUR;
        best = FFMIN(best, offer->format->is_grey ? VIDEO_CAMERA_GREY : in_colour);
    }
    return best;
}

bool video_camera_query(video_camera *camera, const char *path, const video_camera_mode *wish, siftcu_error *err)
{
    *camera = (video_camera){.kind = VIDEO_CAMERA_UNUSABLE};
    struct v4l2_capability about;
    const int descriptor = open_camera(path, O_RDWR, &about);
    if (descriptor < 0)
        return video_camera_explain(descriptor == -ENODEV || descriptor == -ENXIO ? ENOENT : -descriptor, err);
    memcpy(camera->name, about.card, sizeof about.card);
    const bool listed = add_formats(&(survey){camera, descriptor, wish});
    close(descriptor);
    if (!listed)
        return VIDEO_FAIL(err, "out of memory");
    camera->kind = about.capabilities & V4L2_CAP_IO_MC ? VIDEO_CAMERA_RAW : judge_kind(camera);
    return true;
}

void video_camera_free(video_camera *camera)
{
    av_freep(&camera->offers);
}

static bool fits(const video_camera_offer *offer, const video_camera_mode *wish)
{
    const bool has_format =
        av_strcasecmp(wish->format, offer->format->name) == 0 || av_strcasecmp(wish->format, offer->format->alias) == 0;
    return (!wish->format[0] || has_format) &&
           (!wish->width || (offer->size.width == wish->width && offer->size.height == wish->height)) &&
           (wish->fps == 0 || fabs(offer->fps - wish->fps) < FPS_TOLERANCE);
}

static double pace_of(const video_camera_offer *offer)
{
    return fmin(offer->fps, VIDEO_CAMERA_SMOOTH_FPS - FPS_TOLERANCE);
}

static bool is_better(const video_camera_offer *a, const video_camera_offer *b)
{
    const int64_t a_pixels = (int64_t)a->size.width * a->size.height,
                  b_pixels = (int64_t)b->size.width * b->size.height;
    if (a->format->is_grey != b->format->is_grey)
        return b->format->is_grey;
    if (pace_of(a) != pace_of(b))
        return pace_of(a) > pace_of(b);
    if (a_pixels != b_pixels)
        return a_pixels > b_pixels;
    return a->format != b->format ? a->format < b->format : a->fps > b->fps;
}

const video_camera_offer *video_camera_choose(const video_camera *camera, const video_camera_mode *wish,
                                              siftcu_error *err)
{
    if (camera->offer_count == 0)
        return VIDEO_FAIL_AS(NULL, err, "the camera offers no format that siftcu reads");
    const video_camera_offer *best = NULL;
    for (const video_camera_offer *offer = camera->offers; offer < camera->offers + camera->offer_count; offer++)
        if (fits(offer, wish) && (!best || is_better(offer, best)))
            best = offer;
    if (!best)
        return VIDEO_FAIL_AS(NULL, err, VIDEO_NO_SUCH_MODE);
    return best;
}
