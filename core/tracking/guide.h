/* The first steps of tracking a frame: what its SIFT matches with the reference say about where to look. They only
 * suggest starts, so a wrong guide costs time and nothing else. */
#ifndef SIFTCU_CORE_TRACKING_GUIDE_H
#define SIFTCU_CORE_TRACKING_GUIDE_H

#include "core/geometry/homography.h"
#include "core/geometry/pairing.h"
#include "core/tracking/grid.h"

/* In matches that fit perfectly. A guide with less may be chance, since four fit by construction. */
#define SIFTCU_MIN_GUIDE_SUPPORT 5.5f

/* Of the matches. In a repeating pattern a few agree on each repeat, so a guide with less is not tried first. */
#define SIFTCU_SURE_GUIDE_SHARE 0.35f

typedef struct siftcu_guide {
    bool found, is_sure;
    siftcu_matrix motion;
} siftcu_guide;

SIFTCU_STEP int siftcu_count_matched(const siftcu_frame *frame, const siftcu_registration *registration)
{
    return siftcu_min(*frame->feature_count, registration->capacity);
}

/* For a block. The pairs lead to this frame, whose features were the queries. */
SIFTCU_STEP void siftcu_pair_up(const siftcu_frame *frame, const siftcu_registration *registration)
{
    const siftcu_matched_features matched = {frame->features, registration->keypoints, registration->matches,
                                             siftcu_count_matched(frame, registration), registration->capacity};
    siftcu_pair_matches(&registration->fitting, matched, SIFTCU_CANDIDATE_FIRST, NULL);
}

/* Turns the matches with the reference into pairs of positions, and begins their grid's next generation.
 * Threads: one block. A thread takes a run of features, and a prefix sum keeps the pairs in order.
 * Memory:  reads the matches twice, and the reference's keypoints scattered. */
SIFTCU_STEP void siftcu_pair_with_reference(const siftcu_tracking_job *job)
{
    siftcu_pair_up(&job->frame, &job->tracking.reference);
    if (siftcu_block_thread() == 0)
        ++*job->tracking.pair_grid.generation;
}

/* For the next frame to be matched with. */
SIFTCU_STEP void siftcu_keep_features(const siftcu_tracking_job *job, siftcu_part part)
{
    const siftcu_registration *reference = &job->tracking.reference;
    const int count = siftcu_count_matched(&job->frame, reference);
    siftcu_copy_words(reference->count, &count, sizeof count, part);
    siftcu_copy_words(reference->keypoints, job->frame.features, count * sizeof *job->frame.features, part);
    siftcu_copy_words(reference->descriptors, job->frame.descriptors, (size_t)count * SIFTCU_DESCRIPTOR_BYTES, part);
}

/* The best hypothesis, which is close enough for a start without being refined. */
SIFTCU_STEP siftcu_guide siftcu_read_guide(const siftcu_tracking *tracking)
{
    const siftcu_ransac *ransac = &tracking->reference.fitting.ransac;
    const bool found = siftcu_best_score(ransac) > SIFTCU_MIN_GUIDE_SUPPORT;
    const siftcu_guide guide = {found, found && siftcu_best_share(ransac) > SIFTCU_SURE_GUIDE_SHARE,
                                siftcu_matrix_of(siftcu_best_hypothesis(ransac))};
    return guide;
}

#endif
