/* Scanning a round window of the frame for an appearance. Every step here is for a CUDA warp, with a lane to a place.
 *
 * The places lie on Vogel's spiral, so the first so many fill a disc of any size. A window that is too wide for that is
 * scanned only at the frame's features. */
#ifndef SIFTCU_CORE_FOLLOWING_SCAN_H
#define SIFTCU_CORE_FOLLOWING_SCAN_H

#include "core/following/appearance.h"
#include "core/following/least.h"

enum {
    SIFTCU_SCAN_STRIDE = 3, /* every third of a patch's samples is an even pattern too */
    SIFTCU_SCAN_SAMPLES = 40,
    SIFTCU_MAX_PLACES = 1024,
    SIFTCU_PLACES_ACROSS = 10, /* from the centre to the edge, as far as the spacings below allow */
};

/* In radii. A fit converges from anywhere within the first, and mostly from within the second. */
#define SIFTCU_FINE_SPACING 0.25f
#define SIFTCU_COARSE_SPACING 0.45f

#define SIFTCU_MAX_SPIRAL_REACH 8.5f /* in radii: about as far as the most places go at the coarse spacing */

#define SIFTCU_HOPELESS_COST 8.0f /* no fit gets from there to a resemblance */

typedef struct siftcu_window {
    siftcu_affine centre;
    float nearest, reach; /* in radii */
    float preference;     /* for the nearer of two that are alike: the share by which a cost at the edge counts more */
    siftcu_point offset;  /* of a place from a feature, in pixels */
    int part, parts;      /* of its places, which are dealt out in turn */
} siftcu_window;

SIFTCU_MATH float siftcu_scan_spacing(const siftcu_window *window)
{
    return fminf(fmaxf(window->reach / SIFTCU_PLACES_ACROSS, SIFTCU_FINE_SPACING), SIFTCU_COARSE_SPACING);
}

/* Of the spiral's within so many radii. */
SIFTCU_MATH int siftcu_count_places(const siftcu_window *window, float reach)
{
    const float spacings = reach / siftcu_scan_spacing(window);
    return (int)siftcu_lesser(SIFTCU_PI * spacings * spacings, SIFTCU_MAX_PLACES);
}

SIFTCU_STEP siftcu_affine siftcu_scan_place(const siftcu_window *window, const siftcu_frame *frame, int index)
{
    if (window->reach > SIFTCU_MAX_SPIRAL_REACH) {
        const siftcu_point place = {frame->features[index].x + window->offset.x,
                                    frame->features[index].y + window->offset.y};
        return siftcu_move_patch(window->centre, place);
    }
    const float distance = siftcu_scan_spacing(window) * sqrtf((float)index / SIFTCU_PI),
                angle = SIFTCU_GOLDEN_ANGLE * (float)index;
    return siftcu_move_patch(window->centre,
                             siftcu_patch_point(window->centre, distance * cosf(angle), distance * sinf(angle)));
}

/* For one lane: the mean squared error in variances, without the bias. */
SIFTCU_STEP float siftcu_scan_cost(const siftcu_appearance *appearance, const siftcu_sample_pattern *pattern,
                                   siftcu_patch_level level, siftcu_affine warp)
{
    float weights = 0.0f, sum = 0.0f, squares = 0.0f;
    for (int n = 0; n < SIFTCU_SCAN_SAMPLES; n++) {
        const int i = n * SIFTCU_SCAN_STRIDE;
        const siftcu_point place = siftcu_patch_point(warp, pattern->u[i], pattern->v[i]);
        const float change =
            siftcu_sample(level.sampler, place.x * level.scale, place.y * level.scale) - appearance->mean[i];
        const float weight = siftcu_sample_window(i) / appearance->variance[i];
        weights += weight;
        sum += weight * change;
        squares += weight * change * change;
    }
    return (squares - SIFTCU_BIAS_SHARE * sum * sum / weights) / SIFTCU_SCAN_SAMPLES;
}

typedef struct siftcu_scan_result {
    bool found; /* a place that is worth a fit */
    siftcu_affine place;
} siftcu_scan_result;

/* The likeliest place; or the centre, if the window has no reach. A cost is taken from 1, so that the preference
 * decides between places that both fit within the variances. */
SIFTCU_STEP siftcu_scan_result siftcu_scan(const siftcu_appearance *appearance, const siftcu_tracking_job *job,
                                           const siftcu_window *window)
{
    const siftcu_patch_level level = siftcu_choose_level(&job->source, window->centre);
    const int first = siftcu_count_places(window, window->nearest) + window->part;
    const int end = window->reach > SIFTCU_MAX_SPIRAL_REACH ? siftcu_min(*job->frame.feature_count, SIFTCU_MAX_PLACES)
                                                            : siftcu_count_places(window, window->reach);
    siftcu_ranking best = SIFTCU_NO_RANKING;
    SIFTCU_FOR_LANES (n, siftcu_divide_up(end - first, window->parts)) {
        const int index = first + n * window->parts;
        const siftcu_affine place = siftcu_scan_place(window, &job->frame, index);
        const float distance = siftcu_radii_between(window->centre, place) / window->reach;
        const float cost =
            distance <= 1.0f ? siftcu_scan_cost(appearance, job->source.pattern, level, place) : INFINITY;
        if (cost < SIFTCU_HOPELESS_COST)
            best = siftcu_rank(best, (1.0f + cost) * (1.0f + window->preference * distance * distance), index);
    }
    const int winner = siftcu_warp_winner(best);
    siftcu_scan_result result = {winner != SIFTCU_NO_INDEX || window->reach == 0.0f, window->centre};
    if (winner != SIFTCU_NO_INDEX)
        result.place = siftcu_scan_place(window, &job->frame, winner);
    return result;
}

#endif
