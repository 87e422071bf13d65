#include "app/commands/colmap/baseline.h"

#include "app/commands/bench/quantile.h"
#include "app/commands/colmap/coverage.h"

#include <math.h>
#include <string.h>

/* Each of these makes a baseline of 1. The first two are shares of the frame's longer side. */
#define PARALLAX 0.012 /* the mean motion that no homography explains */
#define SHIFT 0.1      /* of half the tracks: over flat ground there is no parallax to see */
#define LOSS 0.6       /* the share of the tracks that have ended */

/* Below this shift the camera stands still, and tracks end because of what passes before it. */
#define STILL 0.002
#define LEAST_TRACKS 8

/* Tracks that stay in place are the scene's if they cover this share of the picture, or half of what was tracked. */
#define WATERMARK_MAX_COVERAGE 0.3

void baseline_start(baseline *base, const siftcu_tracked_frame *frame, int width, int height)
{
    *base = (baseline){.count = frame->count, .width = width, .height = height, .motion = MATRIX_IDENTITY};
    memcpy(base->points, frame->points, frame->count * sizeof *frame->points);
}

void baseline_follow(baseline *base, const siftcu_tracked_frame *frame)
{
    base->motion = matrix_multiply(matrix_of(frame->motion.matrix), base->motion);
}

static double parallax_of(warp motion, siftcu_pair pair)
{
    const vec2 expected = warp_apply(motion, (vec2){pair.x1, pair.y1});
    return hypot(expected.x - pair.x2, expected.y - pair.y2);
}

/* Gives how many tracks the frames have in common. */
static int pair_tracks(const baseline *base, const siftcu_tracked_frame *frame, siftcu_pair *pairs)
{
    int count = 0;
    for (int i = 0, j = 0; i < base->count && j < frame->count;) {
        const siftcu_track_point *from = &base->points[i], *to = &frame->points[j];
        if (from->track == to->track)
            pairs[count++] = (siftcu_pair){from->keypoint.x, from->keypoint.y, to->keypoint.x, to->keypoint.y};
        i += from->track <= to->track;
        j += to->track <= from->track;
    }
    return count;
}

static double shift_of(const baseline *base, siftcu_pair pair)
{
    return hypotf(pair.x2 - pair.x1, pair.y2 - pair.y1) / fmax(base->width, base->height);
}

/* A watermark's tracks outlast the scene's, and would in the end make the camera seem to stand still. */
static int drop_watermark(const baseline *base, siftcu_pair *pairs, int count)
{
    coverage tracked = {.width = base->width, .height = base->height}, stationary = tracked;
    for (int i = 0; i < base->count; i++)
        coverage_add(&tracked, base->points[i].keypoint.x, base->points[i].keypoint.y);
    for (int i = 0; i < count; i++)
        if (shift_of(base, pairs[i]) < STILL)
            coverage_add(&stationary, pairs[i].x1, pairs[i].y1);
    if (coverage_share(&stationary) >= fmin(WATERMARK_MAX_COVERAGE, coverage_share(&tracked) / 2))
        return count;
    int kept = 0;
    for (int i = 0; i < count; i++)
        if (shift_of(base, pairs[i]) >= STILL)
            pairs[kept++] = pairs[i];
    return kept;
}

double baseline_measure(const baseline *base, const siftcu_tracked_frame *frame)
{
    siftcu_pair pairs[BASELINE_TRACKS];
    const int common = pair_tracks(base, frame, pairs), count = drop_watermark(base, pairs, common);
    if (count < LEAST_TRACKS)
        return INFINITY;
    double parallax_sum = 0, shifts[BASELINE_TRACKS];
    for (int i = 0; i < count; i++) {
        parallax_sum += parallax_of(base->motion, pairs[i]);
        shifts[i] = shift_of(base, pairs[i]);
    }
    const double shift = bench_quantile(shifts, count, 0.5);
    if (shift < STILL)
        return shift / SHIFT;
    const double parallax = parallax_sum / count / fmax(base->width, base->height);
    const double loss = (double)(base->count - common) / (base->count - common + count);
    return fmax(fmax(parallax / PARALLAX, shift / SHIFT), loss / LOSS);
}
