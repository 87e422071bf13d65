#include "app/commands/colmap/baseline.h"

#include "app/commands/bench/quantile.h"

#include <math.h>
#include <string.h>

/* Each of these makes a baseline of 1. The first two are shares of the frame's longer side. */
#define PARALLAX 0.012 /* the mean motion that no homography explains */
#define SHIFT 0.1      /* of half the tracks: over flat ground there is no parallax to see */
#define LOSS 0.6       /* the share of the tracks that have ended */

/* Below this shift the camera stands still, and tracks end because of what passes before it. */
#define STILL 0.002
#define LEAST_TRACKS 8

void baseline_start(baseline *base, const siftcu_tracked_frame *frame, int side)
{
    *base = (baseline){.count = frame->count, .side = side, .motion = MATRIX_IDENTITY};
    memcpy(base->points, frame->points, frame->count * sizeof *frame->points);
}

void baseline_follow(baseline *base, const siftcu_tracked_frame *frame)
{
    base->motion = matrix_multiply(matrix_of(frame->motion.matrix), base->motion);
}

static double parallax_of(warp motion, siftcu_keypoint from, siftcu_keypoint to)
{
    const vec2 expected = warp_apply(motion, (vec2){from.x, from.y});
    return hypot(expected.x - to.x, expected.y - to.y);
}

double baseline_measure(const baseline *base, const siftcu_tracked_frame *frame)
{
    double parallax_sum = 0, shifts[BASELINE_TRACKS];
    int common = 0;
    for (int i = 0, j = 0; i < base->count && j < frame->count;) {
        const siftcu_track_point *from = &base->points[i], *to = &frame->points[j];
        if (from->track == to->track) {
            parallax_sum += parallax_of(base->motion, from->keypoint, to->keypoint);
            shifts[common++] = hypotf(to->keypoint.x - from->keypoint.x, to->keypoint.y - from->keypoint.y);
        }
        i += from->track <= to->track;
        j += to->track <= from->track;
    }
    if (common < LEAST_TRACKS)
        return INFINITY;
    const double shift = bench_quantile(shifts, common, 0.5) / base->side;
    if (shift < STILL)
        return shift / SHIFT;
    const double parallax = parallax_sum / common / base->side, loss = 1 - (double)common / base->count;
    return fmax(fmax(parallax / PARALLAX, shift / SHIFT), loss / LOSS);
}
