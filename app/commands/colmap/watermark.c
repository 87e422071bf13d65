#include "app/commands/colmap/watermark.h"

#include "app/commands/bench/quantile.h"
#include "app/commands/colmap/coverage.h"

#include <complex.h>

/* Two captions across the frame, or a large logo, cover less of the picture than this. */
#define SCENE_MIN_COVERAGE 0.2

/* A watermark that is tiled covers all of the picture, but the coarse features see the scene through it. So a scene
 * must also match this share of the features, each counted by its area. */
#define SCENE_MIN_FEATURE_SHARE 0.1

enum {
    TEXT_BANDS = 64,     /* into which the picture's height is divided: each about as high as a small letter */
    TEXT_MAX_BANDS = 20, /* what four lines of subtitles take */
};

/* Takes a position z in the first view to factor z + shift in the second. */
typedef struct placement {
    double complex factor, shift;
} placement;

static double complex position_in(const view_features *features, uint32_t index)
{
    return features->points[index].x + I * features->points[index].y;
}

static bool follows(const watermark_search *search, placement paste, int feature)
{
    const int match = search->matches[feature].index;
    if (match < 0)
        return false;
    const double complex expected = paste.factor * position_in(search->first, feature) + paste.shift;
    const double complex error = position_in(search->second, match) - expected;
    return creal(error * conj(error)) < search->tolerance * search->tolerance;
}

static bool lands_inside(const watermark_search *search, placement paste, double complex position)
{
    const view_camera *camera = &search->second->of->camera;
    const double complex to = paste.factor * position + paste.shift;
    return creal(to) >= 0 && creal(to) <= camera->width && cimag(to) >= 0 && cimag(to) <= camera->height;
}

/* The share of the first view that the placement lays over the second. */
static double overlap_of(const watermark_search *search, placement paste)
{
    const view_camera *from = &search->first->of->camera, *to = &search->second->of->camera;
    const double complex a = -paste.shift / paste.factor, b = (to->width + I * to->height - paste.shift) / paste.factor;
    const double width = fmin(fmax(creal(a), creal(b)), from->width) - fmax(fmin(creal(a), creal(b)), 0);
    const double height = fmin(fmax(cimag(a), cimag(b)), from->height) - fmax(fmin(cimag(a), cimag(b)), 0);
    return fmax(width, 0) * fmax(height, 0) / from->width / from->height;
}

/* Whether the matches that follow the placement fill the part of the first view that it lays over the second. */
static bool explains_scene(const watermark_search *search, placement paste)
{
    const view_camera *camera = &search->first->of->camera;
    coverage covered = {.width = camera->width, .height = camera->height};
    double overlapping_area = 0, matched_area = 0;
    for (int i = 0; i < search->first->count; i++) {
        const view_point point = search->first->points[i];
        if (!lands_inside(search, paste, position_in(search->first, i)))
            continue;
        overlapping_area += point.scale * point.scale;
        if (follows(search, paste, i)) {
            matched_area += point.scale * point.scale;
            coverage_add(&covered, point.x, point.y);
        }
    }
    return coverage_share(&covered) >= SCENE_MIN_COVERAGE * overlap_of(search, paste) &&
           matched_area >= SCENE_MIN_FEATURE_SHARE * overlapping_area;
}

static bool mark_unless_scene(const watermark_search *search, placement paste)
{
    if (explains_scene(search, paste))
        return false;
    for (int i = 0; i < search->first->count; i++)
        search->marked[i] |= follows(search, paste, i);
    return true;
}

void watermark_mark_stationary(const watermark_search *search)
{
    const view_camera *from = &search->first->of->camera, *to = &search->second->of->camera;
    mark_unless_scene(search, (placement){.factor = 1});
    if (from->width == to->width && from->height == to->height)
        return;
    /* It keeps its distance from a corner, a side or the middle, and either its size or its share of the picture. */
    const double factors[] = {1, fmax(to->width, to->height) / fmax(from->width, from->height)};
    for (int i = 0; i < 2; i++) {
        const double across = to->width - factors[i] * from->width, down = to->height - factors[i] * from->height;
        for (int row = 0; row < 3; row++)
            for (int column = 0; column < 3; column++)
                mark_unless_scene(search, (placement){factors[i], (column * across + I * row * down) / 2});
    }
}

/* The median, along one axis, of the factors that take the line between two inliers to its counterpart. */
static double median_factor(const watermark_search *search, const uint32_t (*inliers)[2], int count,
                            double complex axis)
{
    int lines = 0;
    for (int i = 0; i < count / 2; i++) {
        const uint32_t *a = inliers[i], *b = inliers[i + count / 2];
        const double complex from = position_in(search->first, a[0]) - position_in(search->first, b[0]);
        const double complex to = position_in(search->second, a[1]) - position_in(search->second, b[1]);
        if (from != 0)
            search->scratch[lines++] = creal(to / from * conj(axis));
    }
    return lines ? bench_quantile(search->scratch, lines, 0.5) : 0;
}

static double median_shift(const watermark_search *search, const uint32_t (*inliers)[2], int count,
                           double complex factor, double complex axis)
{
    for (int i = 0; i < count; i++) {
        const double complex from = position_in(search->first, inliers[i][0]);
        search->scratch[i] = creal((position_in(search->second, inliers[i][1]) - factor * from) * conj(axis));
    }
    return bench_quantile(search->scratch, count, 0.5);
}

/* A logo may be scaled with its picture. It turns only by right angles, with a picture that is stored on its side. */
static bool mark_moved_logo(const watermark_search *search, const uint32_t (*inliers)[2], int count)
{
    const double straight = median_factor(search, inliers, count, 1), turned = median_factor(search, inliers, count, I);
    placement paste = {.factor = fabs(straight) > fabs(turned) ? straight : I * turned};
    paste.shift = median_shift(search, inliers, count, paste.factor, 1) +
                  I * median_shift(search, inliers, count, paste.factor, I);
    int following = 0;
    for (int i = 0; i < count; i++)
        following += follows(search, paste, (int)inliers[i][0]);
    return 2 * following > count && mark_unless_scene(search, paste);
}

static bool keeps_its_row(const watermark_search *search, const uint32_t match[2])
{
    return fabsf(search->first->points[match[0]].y - search->second->points[match[1]].y) < search->tolerance;
}

/* A camera that moves sideways also keeps every match in its row, but those are spread over the picture's height. */
static bool mark_text(const watermark_search *search, const uint32_t (*inliers)[2], int count)
{
    bool taken[TEXT_BANDS] = {0};
    int level = 0, bands = 0;
    for (int i = 0; i < count; i++) {
        if (!keeps_its_row(search, inliers[i]))
            continue;
        const float y = search->first->points[inliers[i][0]].y;
        bool *band = &taken[coverage_band(y, search->first->of->camera.height, TEXT_BANDS)];
        bands += !*band;
        *band = true;
        level++;
    }
    const bool in_few_rows = bands < TEXT_MAX_BANDS && 2 * bands < level;
    if (2 * level <= count || !in_few_rows)
        return false;
    for (int i = 0; i < count; i++)
        search->marked[inliers[i][0]] |= keeps_its_row(search, inliers[i]);
    return true;
}

bool watermark_mark_inliers(const watermark_search *search, const uint32_t (*inliers)[2], int count)
{
    return count > 0 && (mark_moved_logo(search, inliers, count) || mark_text(search, inliers, count));
}
