#include "video/pixels/convert.h"

#include "video/pixels/pixel_format.h"

#include <libavutil/pixdesc.h>

#define KEPT 255
#define RINGING_RADIUS 2 /* a lossy codec's ringing comes back to black within so many pixels, */
#define NOISE_SHARE 16   /* or to within this fraction of the brightest level */

/* Floats become 16-bit levels from 0 to 1, at which only zero and NaN are 0. */
static void read_component(uint16_t *restrict row, const AVFrame *picture, int component, ptrdiff_t y)
{
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(picture->format);
    const AVComponentDescriptor place = layout->comp[component];
    const uint8_t *bytes = picture->data[place.plane] + y * picture->linesize[place.plane] + place.offset;
    const ptrdiff_t width = picture->width;
    if (layout->flags & AV_PIX_FMT_FLAG_PAL) {
        for (ptrdiff_t x = 0; x < width; x++)
            row[x] =
                ((const uint32_t *)picture->data[1])[picture->data[0][y * picture->linesize[0] + x]] >> 8 * component &
                0xff;
    } else if (place.depth == 8 && place.step == 1) { /* the commonest, which this lets the compiler vectorise */
        for (ptrdiff_t x = 0; x < width; x++)
            row[x] = bytes[x];
    } else if (place.depth == 8) {
        for (ptrdiff_t x = 0; x < width; x++)
            row[x] = bytes[x * place.step];
    } else if (place.depth == 32 && layout->flags & AV_PIX_FMT_FLAG_FLOAT) {
        for (ptrdiff_t x = 0; x < width; x++) {
            const float size = fabsf(*(const float *)(bytes + x * place.step));
            row[x] = size > 0 ? (uint16_t)ceilf(fminf(size, 1) * UINT16_MAX) : 0;
        }
    } else {
        av_read_image_line(row, (const uint8_t **)picture->data, picture->linesize, layout, 0, (int)y, component,
                           (int)width, false);
        for (ptrdiff_t x = 0; picture->format == AV_PIX_FMT_MONOWHITE && x < width; x++)
            row[x] ^= 1;
    }
}

/* A pixel's level is its luma, or its strongest colour. */
static void read_levels(uint16_t *restrict levels, uint16_t *restrict row, const AVFrame *picture)
{
    const bool coloured = av_pix_fmt_desc_get(picture->format)->flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL);
    const int width = picture->width;
    for (int y = 0; y < picture->height; y++, levels += width) {
        read_component(levels, picture, 0, y);
        for (int colour = 1; coloured && colour < 3; colour++) {
            read_component(row, picture, colour, y);
            for (int x = 0; x < width; x++)
                levels[x] = FFMAX(levels[x], row[x]);
        }
    }
}

static bool is_amid_light(const uint16_t *levels, const AVFrame *picture, int x, int y, int noise)
{
    for (int row = FFMAX(y - RINGING_RADIUS, 0); row <= FFMIN(y + RINGING_RADIUS, picture->height - 1); row++)
        for (int column = FFMAX(x - RINGING_RADIUS, 0); column <= FFMIN(x + RINGING_RADIUS, picture->width - 1);
             column++)
            if (levels[row * picture->width + column] <= noise)
                return false;
    return true;
}

/* Lossy coding blurs an edge, which is found again half way to the brightest level. Dim areas are kept too. */
static void keep_light(AVFrame *mask, const uint16_t *levels, const AVFrame *picture, bool lossless)
{
    const int width = mask->width;
    uint16_t darkest = UINT16_MAX, brightest = 0;
    for (int i = 0; i < width * mask->height; i++) {
        darkest = FFMIN(darkest, levels[i]);
        brightest = FFMAX(brightest, levels[i]);
    }
    int black = video_is_full_range(picture) ? 0 : (16 << av_pix_fmt_desc_get(picture->format)->comp[0].depth) >> 8;
    if (lossless && darkest < black) /* its values were stored as they were, whatever range it declares */
        black = 0;
    const int range = lossless ? 0 : FFMAX(brightest - black, 0);
    const uint16_t half = black + range / 2, noise = black + range / NOISE_SHARE;
    for (int y = 0; y < mask->height; y++) {
        const uint16_t *row = levels + (ptrdiff_t)y * width;
        uint8_t *kept = mask->data[0] + (ptrdiff_t)y * mask->linesize[0];
        for (int x = 0; x < width; x++)
            kept[x] = row[x] > half ? KEPT : 0;
        for (int x = 0; !lossless && x < width; x++)
            if (!kept[x] && row[x] > noise && is_amid_light(levels, mask, x, y, noise))
                kept[x] = KEPT;
    }
}

/* What is more than half transparent hides, unless all that shows is black: that is paint on a clear sheet. An alpha
 * channel that shows everything, or nothing, says nothing. */
static void apply_alpha(AVFrame *mask, uint16_t *row, const AVFrame *picture)
{
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(picture->format);
    const int alpha = layout->flags & AV_PIX_FMT_FLAG_PAL ? 3 : layout->nb_components - 1;
    const int half_opaque = 1 << (FFMIN(layout->comp[layout->nb_components - 1].depth, 16) - 1), width = mask->width;
    int shown = 0, shown_light = 0;
    for (ptrdiff_t y = 0; y < mask->height; y++) {
        const uint8_t *kept = mask->data[0] + y * mask->linesize[0];
        read_component(row, picture, alpha, y);
        for (int x = 0; x < width; x++) {
            shown += row[x] >= half_opaque;
            shown_light |= row[x] >= half_opaque ? kept[x] : 0;
        }
    }
    for (ptrdiff_t y = 0; shown > 0 && shown < width * mask->height && y < mask->height; y++) {
        uint8_t *kept = mask->data[0] + y * mask->linesize[0];
        read_component(row, picture, alpha, y);
        for (int x = 0; x < width; x++)
            if (row[x] < half_opaque)
                kept[x] = shown_light ? 0 : KEPT;
    }
}

const AVFrame *video_make_mask(video_converter *converter, const AVFrame *picture, bool lossless, siftcu_error *err)
{
    if (!video_reserve_frame(&converter->result, AV_PIX_FMT_GRAY8, picture->width, picture->height, err) ||
        !video_reserve_frame(&converter->scratch, AV_PIX_FMT_GRAY16, picture->width, picture->height, err))
        return NULL;
    uint16_t *levels = (uint16_t *)converter->scratch->data[0], row[SIFTCU_MAX_SIDE];
    read_levels(levels, row, picture);
    keep_light(converter->result, levels, picture, lossless);
    if (av_pix_fmt_desc_get(picture->format)->flags & AV_PIX_FMT_FLAG_ALPHA)
        apply_alpha(converter->result, row, picture);
    return converter->result;
}
