/* The main image of a HEIC or AVIF file. libheif joins its tiles, crops it and turns it upright. */
#include "video/ffmpeg_log.h"
#include "video/limit.h"
#include "video/pixels/pixel_format.h"
#include "video/readers/still.h"

#include <libavutil/imgutils.h>
#include <libheif/heif.h>
#include <pthread.h>

static bool check(struct heif_error result, siftcu_error *err)
{
    if (result.code == heif_error_Ok)
        return true;
    if (result.subcode == heif_suberror_Security_limit_exceeded)
        return video_explain_limit(err);
    return VIDEO_FAIL(err, "cannot read this HEIC or AVIF: %.*s", (int)strcspn(result.message, "\n"), result.message);
}

static bool copy_planes(const struct heif_image *image, AVFrame **frame, siftcu_error *fault)
{
    static const enum heif_channel channels[] = {heif_channel_G, heif_channel_B, heif_channel_R, heif_channel_Alpha};
    const int bits = heif_image_get_bits_per_pixel_range(image, heif_channel_G);
    const int width = heif_image_get_width(image, heif_channel_G),
              height = heif_image_get_height(image, heif_channel_G);
    const bool alpha = heif_image_get_bits_per_pixel_range(image, heif_channel_Alpha) == bits &&
                       heif_image_get_width(image, heif_channel_Alpha) == width &&
                       heif_image_get_height(image, heif_channel_Alpha) == height;
    char name[16];
    snprintf(name, sizeof name, "gbr%sp%.0d", alpha ? "a" : "", bits > 8 ? bits : 0);
    if (av_get_pix_fmt(name) == AV_PIX_FMT_NONE)
        return VIDEO_FAIL(fault, "cannot read a HEIC or AVIF of %d-bit samples", bits);
    if (!video_reserve_frame(frame, av_get_pix_fmt(name), width, height, fault))
        return false;
    for (int i = 0; i < 3 + alpha; i++) {
        int stride;
        const uint8_t *plane = heif_image_get_plane_readonly(image, channels[i], &stride);
        av_image_copy_plane((*frame)->data[i], (*frame)->linesize[i], plane, stride, width * (bits > 8 ? 2 : 1),
                            height);
    }
    return true;
}

/* Both libraries number these as H.273 does. Lossless files code RGB as it is. */
static void describe_colours(const struct heif_image_handle *handle, video_picture *picture)
{
    struct heif_color_profile_nclx *profile = NULL;
    if (heif_image_handle_get_nclx_color_profile(handle, &profile).code != heif_error_Ok)
        return;
    picture->stored->color_primaries = (enum AVColorPrimaries)profile->color_primaries;
    picture->stored->color_trc = (enum AVColorTransferCharacteristic)profile->transfer_characteristics;
    picture->lossless = profile->matrix_coefficients == heif_matrix_coefficients_RGB_GBR;
    heif_nclx_color_profile_free(profile);
}

static bool decode(const struct heif_image_handle *handle, video_picture *picture, siftcu_error *fault)
{
    if (video_is_past_limit(heif_image_handle_get_width(handle), heif_image_handle_get_height(handle)))
        return video_explain_limit(fault);
    struct heif_image *image = NULL;
    if (!check(heif_decode_image(handle, &image, heif_colorspace_RGB, heif_chroma_444, NULL), fault))
        return false;
    const bool copied = copy_planes(image, &picture->stored, fault);
    heif_image_release(image);
    if (copied)
        describe_colours(handle, picture);
    return copied;
}

/* This loads the decoders that are plug-ins. That for AV1 prints to C's stderr, and libheif has no way to stop it. The
 * program's own messages go straight to the descriptor, but another host's may not. */
static void start_libheif(void)
{
    (void)heif_init(NULL);
    FILE *sink = video_log_has_process() ? fopen("/dev/null", "we") : NULL;
    if (sink)
        stderr = sink;
}

bool video_decode_heif(const video_still *still, video_picture *picture, siftcu_error *fault)
{
    static pthread_once_t started = PTHREAD_ONCE_INIT;
    pthread_once(&started, start_libheif);
    struct heif_context *file = heif_context_alloc();
    struct heif_image_handle *handle = NULL;
    const bool decoded = check(heif_context_read_from_file(file, still->path, NULL), fault) &&
                         check(heif_context_get_primary_image_handle(file, &handle), fault) &&
                         decode(handle, picture, fault);
    heif_image_handle_release(handle);
    heif_context_free(file);
    return decoded;
}
