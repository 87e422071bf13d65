/* The camera's motion over a repeating pattern, such as bricks or a chessboard, where no match is distinct. A sample of
 * the reference's features is paired by place instead, each with the nearest that has its scale and response. */
#ifndef SIFTCU_CORE_TRACKING_LOOKALIKES_H
#define SIFTCU_CORE_TRACKING_LOOKALIKES_H

#include "core/geometry/ransac.h"
#include "core/tracking/tracking.h"

enum { SIFTCU_LOOKALIKE_CHOICES = 8192 }; /* of the frame's features */

#define SIFTCU_LOOKALIKE_SPREAD 0.15f

SIFTCU_STEP siftcu_point siftcu_find_lookalike(const siftcu_turn *turn, siftcu_keypoint wanted, siftcu_point expected)
{
    const int count = siftcu_min(*turn->feature_count, SIFTCU_LOOKALIKE_CHOICES);
    siftcu_point nearest = {-1e6f, -1e6f}; /* which fits no model */
    float least = INFINITY;
    for (int i = 0; i < count; i++) {
        const siftcu_keypoint feature = turn->features[i];
        const float distance = siftcu_square_distance(feature.x - expected.x, feature.y - expected.y);
        if ((distance < least) & (fabsf(feature.scale - wanted.scale) < SIFTCU_LOOKALIKE_SPREAD * wanted.scale) &
            (fabsf(feature.response - wanted.response) < SIFTCU_LOOKALIKE_SPREAD * wanted.response))
            least = distance, nearest.x = feature.x, nearest.y = feature.y;
    }
    return nearest;
}

/* For a crew, all of whom get the answer. The few distinct matches, if most of them agree, say which repeat is which.
 * Otherwise the least motion is taken to be the true one. */
SIFTCU_STEP siftcu_fit siftcu_fit_lookalikes(const siftcu_turn *turn, const siftcu_fit *distinct)
{
    const siftcu_counterpart *reference = &turn->tracking.reference;
    const siftcu_fitting *fitting = &turn->tracking.lookalikes;
    const siftcu_matrix hint = siftcu_narrow_matrix(distinct->matrix);
    const bool hinted = 2 * distinct->inliers > distinct->pairs;
    const int count = siftcu_min(*reference->count, SIFTCU_LOOKALIKES);
    SIFTCU_FOR_CREW (i, count) {
        const siftcu_keypoint from = reference->keypoints[i * *reference->count / count];
        const siftcu_point unmoved = {from.x, from.y};
        const siftcu_point to =
            siftcu_find_lookalike(turn, from, hinted ? siftcu_project(&hint, from.x, from.y) : unmoved);
        const siftcu_pair pair = {from.x, from.y, to.x, to.y};
        fitting->pairs[i] = pair;
    }
    if (siftcu_crew_member() == 0)
        fitting->state->count = count, fitting->state->best = 0;
    siftcu_crew_wait();
    siftcu_guess_models(fitting, SIFTCU_MODEL_HOMOGRAPHY, siftcu_crew_part());
    siftcu_crew_wait();
    const siftcu_fit fit = siftcu_refine_model(fitting, SIFTCU_MODEL_HOMOGRAPHY);
    return 3 * fit.inliers > count ? fit : siftcu_no_fit(count);
}

#endif
