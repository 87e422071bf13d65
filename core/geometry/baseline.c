/* How far the camera has come between two tracked frames, by the tracks that they share. */
#include "core/geometry/coverage.h"
#include "core/geometry/host_input.h"
#include "core/geometry/matrix.h"
#include "core/geometry/median.h"
#include "core/heap.h"
#include "core/maths.h"

#include <stdlib.h>

/* Of the picture's longer side: a track that has moved less is stationary, but for noise and a tripod's shake. */
#define MIN_SHIFT 0.002

/* Of the picture. It is generous, since a watermark that passed for the scene would stop all keyframes. */
#define WATERMARK_MAX_COVERAGE 0.3

/* Fewer moving tracks outline no object. They may be the last of a scene that has gone. */
enum { MIN_OBJECT_TRACKS = 8 };

/* Each of these makes a distance of 1. The first two are shares of the picture's longer side. */
#define UNIT_PARALLAX 0.012 /* enough to triangulate from, with SIFT's error of about a thousandth of that side */
#define UNIT_SHIFT 0.1      /* over flat ground there is no parallax to see, and a point should be in many keyframes */
#define UNIT_LOSS 0.6       /* the share of the tracks that have ended, past which too little would match */

enum { MIN_TRACKS = 8 }; /* fewer tell no distance */

typedef struct common_tracks {
    int width, height;
    int count;
    siftcu_pair *pairs;
    double *shifts, *scratch;
} common_tracks;

static double length_of(double x, double y)
{
    return sqrt(x * x + y * y);
}

/* Both frames' points are in the order of their tracks. */
static void pair_tracks(common_tracks *common, const siftcu_tracked_frame *earlier, const siftcu_tracked_frame *later)
{
    for (int i = 0, j = 0; i < earlier->count && j < later->count;) {
        const siftcu_track_point *from = &earlier->points[i], *to = &later->points[j];
        if (from->track == to->track) {
            const siftcu_pair pair = {from->keypoint.x, from->keypoint.y, to->keypoint.x, to->keypoint.y};
            common->shifts[common->count] = length_of(pair.x2 - pair.x1, pair.y2 - pair.y1);
            common->pairs[common->count++] = pair;
        }
        i += from->track <= to->track;
        j += to->track <= from->track;
    }
}

static bool is_stationary(const common_tracks *common, double shift)
{
    return shift < MIN_SHIFT * siftcu_max(common->width, common->height);
}

/* The length of an even spread that has the values' median absolute deviation. It overwrites them. */
static double extent_of(double *values, int count)
{
    const double middle = siftcu_median(values, count);
    for (int i = 0; i < count; i++)
        values[i] = fabs(values[i] - middle);
    return 4 * siftcu_median(values, count);
}

/* Whether the tracks that moved lie together, on something that passes. Their extent tells, and not their coverage,
 * which shrinks as a scene's tracks end. */
static bool only_an_object_moves(const common_tracks *common)
{
    double *xs = common->scratch, *ys = xs + common->count;
    int moving = 0;
    for (int i = 0; i < common->count; i++) {
        if (is_stationary(common, common->shifts[i]))
            continue;
        xs[moving] = common->pairs[i].x1;
        ys[moving++] = common->pairs[i].y1;
    }
    const double area = extent_of(xs, moving) * extent_of(ys, moving);
    return moving >= MIN_OBJECT_TRACKS && area < SIFTCU_SCENE_MIN_COVERAGE * common->width * common->height;
}

/* A watermark's tracks outlast the scene's, and would in the end make the camera seem to stand still. Stationary tracks
 * are the scene's if they cover enough of the picture or half of what was tracked, or if only an object moves. */
static bool has_watermark(const common_tracks *common, const siftcu_tracked_frame *earlier)
{
    siftcu_coverage tracked = {.width = common->width, .height = common->height}, stationary = tracked;
    for (int i = 0; i < common->count; i++) {
        if (!is_stationary(common, common->shifts[i]))
            continue;
        siftcu_cover(&stationary, common->pairs[i].x1, common->pairs[i].y1);
        if (siftcu_covered_share(&stationary) >= WATERMARK_MAX_COVERAGE)
            return false;
    }
    const double share = siftcu_covered_share(&stationary);
    for (int i = 0; share > 0 && i < earlier->count; i++) {
        siftcu_cover(&tracked, earlier->points[i].keypoint.x, earlier->points[i].keypoint.y);
        if (share < siftcu_covered_share(&tracked) / 2)
            return !only_an_object_moves(common);
    }
    return false;
}

static void drop_stationary(common_tracks *common)
{
    int kept = 0;
    for (int i = 0; i < common->count; i++) {
        if (is_stationary(common, common->shifts[i]))
            continue;
        common->shifts[kept] = common->shifts[i];
        common->pairs[kept++] = common->pairs[i];
    }
    common->count = kept;
}

static double mean_parallax(const common_tracks *common, siftcu_mat3 motion)
{
    double sum = 0;
    for (int i = 0; i < common->count; i++) {
        const siftcu_pair pair = common->pairs[i];
        const siftcu_vec2 expected = SIFTCU_PROJECTION(motion.m, pair.x1, pair.y1);
        sum += length_of(expected.x - pair.x2, expected.y - pair.y2);
    }
    return sum / siftcu_max(common->count, 1);
}

static double distance_of(const siftcu_baseline *baseline, double side)
{
    if (baseline->tracks < MIN_TRACKS)
        return INFINITY;
    const double by_shift = baseline->shift / side / UNIT_SHIFT;
    if (baseline->stationary) /* then tracks end because of what passes before the camera */
        return by_shift;
    const double loss = (double)baseline->ended / (baseline->ended + baseline->tracks);
    return fmax(fmax(baseline->parallax / side / UNIT_PARALLAX, by_shift), loss / UNIT_LOSS);
}

siftcu_status siftcu_measure_baseline(const siftcu_tracked_frame *earlier, const siftcu_tracked_frame *later,
                                      siftcu_mat3 motion, siftcu_size picture, siftcu_baseline *baseline,
                                      siftcu_error *err)
{
    SIFTCU_REQUIRE(baseline, err);
    SIFTCU_TRY(siftcu_check_tracked_on_host(earlier, err));
    SIFTCU_TRY(siftcu_check_tracked_on_host(later, err));
    SIFTCU_TRY(siftcu_check_picture_size(picture, err));
    common_tracks common = {.width = picture.width, .height = picture.height};
    const size_t capacity = (size_t)earlier->count + 1;
    SIFTCU_TRY(siftcu_calloc(&common.shifts, capacity, 3 * sizeof *common.shifts + sizeof *common.pairs, err));
    common.scratch = common.shifts + capacity; /* for two coordinates of each */
    common.pairs = (siftcu_pair *)(common.scratch + 2 * capacity);

    pair_tracks(&common, earlier, later);
    baseline->ended = earlier->count - common.count;
    if (has_watermark(&common, earlier))
        drop_stationary(&common);
    baseline->tracks = common.count;
    baseline->parallax = mean_parallax(&common, motion);
    baseline->shift = siftcu_median(common.shifts, common.count);
    baseline->stationary = is_stationary(&common, baseline->shift);
    baseline->distance = distance_of(baseline, siftcu_max(picture.width, picture.height));
    free(common.shifts);
    return SIFTCU_OK;
}
