/* The camera's motion over a repeating pattern, such as bricks or a chessboard, where few matches pass the ratio test.
 * A sample of the reference's features is matched by proximity instead: each with the feature of its scale, response
 * and sign that is nearest to where a guiding homography takes it. */
#ifndef SIFTCU_CORE_TRACKING_PROXIMITY_H
#define SIFTCU_CORE_TRACKING_PROXIMITY_H

#include "core/geometry/homography.h"
#include "core/sift/descriptor.h"
#include "core/tracking/tracking.h"

enum {
    SIFTCU_PROXIMITY_FEATURES = 8192, /* of the frame's features, which bounds the time of an exhaustive search */
    SIFTCU_PROXIMITY_INLIERS = 3,     /* more than one pair in so many must fit, which chance does not bring about */
};

#define SIFTCU_PROXIMITY_SPREAD 0.15f /* the share by which a feature's scale and response vary between two frames */
#define SIFTCU_UNPAIRED (-1e6f)       /* a position so far outside that it fits no model */

/* Whether the gradients in a descriptor's four middle cells point inwards more than outwards, at any orientation. */
SIFTCU_MATH bool siftcu_is_bright_blob(const uint8_t *descriptors, int index)
{
    int balance = 0;
    for (int quarter = 0; quarter < 4; quarter++) {
        const int v = 1 + quarter / 2, u = 1 + (quarter + 1) / 2 % 2, inwards = 7 - 2 * quarter;
        const uint8_t *cell = descriptors + (size_t)index * SIFTCU_DESCRIPTOR_BYTES +
                              (ptrdiff_t)(SIFTCU_DESCRIPTOR_CELLS * v + u) * SIFTCU_DESCRIPTOR_DIRECTIONS;
        for (int k = inwards - 1; k <= inwards + 1; k++)
            balance += cell[k % SIFTCU_DESCRIPTOR_DIRECTIONS] - cell[(k + 4) % SIFTCU_DESCRIPTOR_DIRECTIONS];
    }
    return balance > 0;
}

SIFTCU_STEP siftcu_pair siftcu_pair_with_nearest(const siftcu_tracking_job *job, int index, const siftcu_matrix *guide)
{
    const siftcu_keypoint from = job->tracking.reference.keypoints[index];
    const siftcu_point expected = siftcu_project(guide, from.x, from.y);
    const bool bright = siftcu_is_bright_blob(job->tracking.reference.descriptors, index);
    const int count = siftcu_min(*job->frame.feature_count, SIFTCU_PROXIMITY_FEATURES);
    siftcu_pair pair = {from.x, from.y, SIFTCU_UNPAIRED, SIFTCU_UNPAIRED};
    float least = INFINITY;
    for (int i = 0; i < count; i++) {
        const siftcu_keypoint to = job->frame.features[i];
        const float distance = siftcu_square_distance(to.x - expected.x, to.y - expected.y);
        const bool similar = (fabsf(to.scale - from.scale) < SIFTCU_PROXIMITY_SPREAD * from.scale) &
                             (fabsf(to.response - from.response) < SIFTCU_PROXIMITY_SPREAD * from.response);
        if (distance < least && similar && siftcu_is_bright_blob(job->frame.descriptors, i) == bright) {
            least = distance;
            pair.x2 = to.x;
            pair.y2 = to.y;
        }
    }
    return pair;
}

/* For a block, all of whom get the answer: pairs by proximity under one guide, and fits to those pairs. */
SIFTCU_STEP siftcu_fit siftcu_fit_guided(const siftcu_tracking_job *job, const siftcu_matrix *guide)
{
    const siftcu_fitting *fitting = &job->tracking.proximity;
    const int features = *job->tracking.reference.count, count = siftcu_min(features, SIFTCU_PROXIMITY_PAIRS);
    siftcu_block_sync();
    SIFTCU_FOR_BLOCK (i, count)
        fitting->pairs[i] = siftcu_pair_with_nearest(job, i * features / count, guide);
    if (siftcu_block_thread() == 0)
        siftcu_ransac_reset(&fitting->ransac, count);
    siftcu_block_sync();
    siftcu_search_homographies(fitting, siftcu_block_part());
    siftcu_block_sync();
    const siftcu_fit fit = siftcu_best_homography(fitting);
    return SIFTCU_PROXIMITY_INLIERS * fit.inliers > count ? fit : siftcu_no_fit(count);
}

/* For a block, likewise. A model from the few distinct matches says which repeat is which, if most of them agree or it
 * explains more. Otherwise the least motion is taken to be the true one. */
SIFTCU_STEP siftcu_fit siftcu_fit_by_proximity(const siftcu_tracking_job *job, const siftcu_fit *distinct)
{
    const siftcu_mat3 unmoved = SIFTCU_MAT3_IDENTITY;
    const int guides = 2 * distinct->inliers > distinct->pairs ? 1 : 2;
    siftcu_fit best = siftcu_no_fit(0);
    for (int i = !distinct->found; i < guides; i++) {
        const siftcu_matrix guide = siftcu_narrow_matrix(i ? unmoved.m : distinct->matrix);
        const siftcu_fit fit = siftcu_fit_guided(job, &guide);
        if (fit.inliers >= best.inliers)
            best = fit;
    }
    return best;
}

#endif
