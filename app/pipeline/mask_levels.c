#include "app/pipeline/mask_levels.h"

#include <sys/param.h>

enum { HALF_OPAQUE = 128, KEPT = 255 };

static const uint8_t *row_of(const siftcu_image *picture, int y)
{
    return (const uint8_t *)picture->pixels + y * picture->stride;
}

/* So that no colour counts as black. */
static uint8_t strongest_channel(const uint8_t *pixel)
{
    return MAX(pixel[0], MAX(pixel[1], pixel[2]));
}

static void read_row(const siftcu_image *picture, int y, uint16_t *restrict levels)
{
    const uint8_t *row = row_of(picture, y);
    const int width = picture->width, black = (int)picture->black;
    const int step = picture->format == SIFTCU_FORMAT_RGB8 || picture->format == SIFTCU_FORMAT_BGR8 ? 3 : 4;
    if (picture->format == SIFTCU_FORMAT_GREY8)
        for (int x = 0; x < width; x++)
            levels[x] = MAX(row[x] - black, 0);
    else if (picture->format == SIFTCU_FORMAT_GREY16)
        for (int x = 0; x < width; x++)
            levels[x] = MAX(((const uint16_t *)row)[x] - black, 0);
    else
        for (int x = 0; x < width; x++)
            levels[x] = MAX(strongest_channel(row + step * x) - black, 0);
}

/* What is transparent counts as black, unless all that shows is black: that is paint on a clear sheet. An alpha
 * channel that shows everything, or nothing, says nothing. */
static void apply_alpha(const siftcu_image *picture, uint16_t *levels)
{
    bool any_clear = false, any_shown = false, shows_light = false;
    for (int y = 0; y < picture->height; y++)
        for (const uint8_t *pixel = row_of(picture, y), *end = pixel + 4 * picture->width; pixel < end; pixel += 4) {
            const bool shown = pixel[3] >= HALF_OPAQUE;
            any_clear |= !shown;
            any_shown |= shown;
            shows_light |= shown && strongest_channel(pixel) > picture->black;
        }
    for (int y = 0; any_clear && any_shown && y < picture->height; y++)
        for (int x = 0; x < picture->width; x++, levels++)
            if (row_of(picture, y)[4 * x + 3] < HALF_OPAQUE)
                *levels = shows_light ? 0 : KEPT;
}

/* Dim pixels in even areas are meant, like the labels of a segmentation. Others are a soft edge or a JPEG's ringing. */
static bool has_dim_areas(const uint16_t *levels, int width, int height, uint16_t black, uint16_t half)
{
    int dim = 0, even = 0;
    for (int i = 0; i < width * (height - 1); i++) {
        const bool is_dim = (levels[i] > black) & (levels[i] <= half);
        dim += is_dim;
        even += is_dim & (levels[i] == levels[i + 1]) & (levels[i] == levels[i + width]);
    }
    return even > 0.75 * dim;
}

static uint16_t lightest_ignored(const uint16_t *levels, int width, int height)
{
    uint16_t darkest = UINT16_MAX, lightest = 0;
    for (int i = 0; i < width * height; i++) {
        darkest = MIN(darkest, levels[i]);
        lightest = MAX(lightest, levels[i]);
    }
    const uint16_t black = darkest < lightest / 32 ? darkest : 0; /* compression may lift it a little */
    const uint16_t half = lightest / 2;
    return has_dim_areas(levels, width, height, black, half) ? black : half;
}

void mask_from_picture(const siftcu_image *picture, uint16_t *levels, uint8_t *mask)
{
    const int width = picture->width, height = picture->height;
    for (int y = 0; y < height; y++)
        read_row(picture, y, levels + y * width);
    if (picture->format == SIFTCU_FORMAT_RGBA8 || picture->format == SIFTCU_FORMAT_BGRA8)
        apply_alpha(picture, levels);
    const uint16_t limit = lightest_ignored(levels, width, height);
    for (int i = 0; i < width * height; i++)
        mask[i] = levels[i] > limit ? KEPT : 0;
}
