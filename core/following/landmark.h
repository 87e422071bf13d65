/* A chosen point's landmark: a SIFT feature beside it. Each frame is searched for that as a whole, at any turn and
 * size, so it tells where to look for a point that has been lost. Every step here is for a CUDA warp. */
#ifndef SIFTCU_CORE_FOLLOWING_LANDMARK_H
#define SIFTCU_CORE_FOLLOWING_LANDMARK_H

#include "core/following/least.h"
#include "core/following/points.h"
#include "core/tracking/patch.h"

/* Between descriptors, in one frame and in two: no more than noise and a turn put between one thing's. */
enum { SIFTCU_TWIN_DISTANCE = 150, SIFTCU_LATER_TWIN_DISTANCE = 200 };

/* In radii. Beyond the first, the error in its angle would mislead. Within the second, nearer is no better. */
#define SIFTCU_LANDMARK_REACH 3.0f
#define SIFTCU_NEAR_LANDMARK 0.6f

/* Features whose scales or responses differ by more than this factor are not taken for each other. */
#define SIFTCU_RIVAL_FACTOR 1.5f

/* A match must be nearer than this share of the rival's distance, or it may be the rival. */
#define SIFTCU_RIVAL_SHARE 0.8f

SIFTCU_STEP int siftcu_count_landmarks(const siftcu_frame *frame)
{
    return siftcu_min(*frame->feature_count, SIFTCU_LANDMARK_FEATURES);
}

/* Takes the unit disc to a feature's scale and angle. */
SIFTCU_MATH siftcu_matrix siftcu_feature_frame(siftcu_keypoint feature)
{
    const float c = feature.scale * cosf(feature.angle), s = feature.scale * sinf(feature.angle);
    const siftcu_matrix frame = {{c, -s, feature.x, s, c, feature.y, 0, 0, 1}, c * c + s * s};
    return frame;
}

/* A stronger one is found again more surely, and so may be further off. */
SIFTCU_STEP int siftcu_find_landmark(const siftcu_frame *frame, siftcu_affine warp)
{
    const float radius = siftcu_patch_radius(warp), reach = SIFTCU_LANDMARK_REACH * radius,
                near = SIFTCU_NEAR_LANDMARK * radius;
    siftcu_ranking best = SIFTCU_NO_RANKING;
    SIFTCU_FOR_LANES (i, siftcu_count_landmarks(frame)) {
        const siftcu_keypoint *feature = &frame->features[i];
        const float squared = siftcu_square_distance(feature->x - warp.x, feature->y - warp.y);
        if (squared < reach * reach)
            best = siftcu_rank(best, (squared + near * near) / feature->response, i);
    }
    return siftcu_warp_winner(best);
}

SIFTCU_MATH bool siftcu_is_within_factor(float a, float b)
{
    return a < SIFTCU_RIVAL_FACTOR * b && b < SIFTCU_RIVAL_FACTOR * a;
}

/* The features most like a landmark in its own frame. The ratio test tells two things apart only while both are in
 * view, and these do so when one is hidden. */
typedef struct siftcu_rivals {
    float distance;  /* to the nearest descriptor */
    float clearance; /* in pixels, to the nearest twin, or infinity */
} siftcu_rivals;

SIFTCU_STEP siftcu_rivals siftcu_find_rivals(const siftcu_frame *frame, int landmark)
{
    const siftcu_keypoint own = frame->features[landmark];
    const uint8_t *descriptor = frame->descriptors + (size_t)landmark * SIFTCU_DESCRIPTOR_BYTES;
    float least = INFINITY, clearance = INFINITY;
    SIFTCU_FOR_LANES (i, siftcu_count_landmarks(frame)) {
        const siftcu_keypoint *feature = &frame->features[i];
        if (i == landmark || !siftcu_is_within_factor(feature->scale, own.scale) ||
            !siftcu_is_within_factor(feature->response, own.response))
            continue;
        const uint8_t *other = frame->descriptors + (size_t)i * SIFTCU_DESCRIPTOR_BYTES;
        int squared = 0;
        for (int bin = 0; bin < SIFTCU_DESCRIPTOR_BYTES; bin++)
            squared += (descriptor[bin] - other[bin]) * (descriptor[bin] - other[bin]);
        least = siftcu_lesser((float)squared, least);
        if (squared < SIFTCU_TWIN_DISTANCE * SIFTCU_TWIN_DISTANCE)
            clearance = siftcu_lesser(hypotf(feature->x - own.x, feature->y - own.y), clearance);
    }
    const siftcu_rivals rivals = {sqrtf(siftcu_warp_least_float(least)), siftcu_warp_least_float(clearance)};
    return rivals;
}

/* Also keeps its descriptor, and gives the distance in pixels to its nearest twin. */
SIFTCU_STEP float siftcu_choose_landmark(siftcu_landmark *landmark, uint8_t *descriptor, const siftcu_frame *frame,
                                         siftcu_affine warp)
{
    const int index = siftcu_find_landmark(frame, warp);
    landmark->exists = index != SIFTCU_NO_INDEX;
    if (!landmark->exists)
        return INFINITY;
    SIFTCU_FOR_LANES (word, SIFTCU_DESCRIPTOR_WORDS)
        ((uint32_t *)descriptor)[word] = ((const uint32_t *)frame->descriptors)[index * SIFTCU_DESCRIPTOR_WORDS + word];
    const siftcu_keypoint feature = frame->features[index];
    const siftcu_keypoint inverse = {0.0f, 0.0f, 1.0f / feature.scale, -feature.angle, 0.0f};
    const siftcu_matrix to_feature = siftcu_feature_frame(inverse);
    const siftcu_rivals rivals = siftcu_find_rivals(frame, index);
    warp.x = landmark->offset.x = warp.x - feature.x;
    warp.y = landmark->offset.y = warp.y - feature.y;
    landmark->patch = siftcu_project_patch(&to_feature, warp);
    landmark->rival_distance = rivals.distance;
    return rivals.clearance;
}

/* Where the landmark's match in this frame puts the point's patch. False if it has none to trust. */
SIFTCU_STEP bool siftcu_locate_by_landmark(siftcu_affine *patch, const siftcu_points_job *job, int slot)
{
    const siftcu_landmark *landmark = &job->points.states[slot].landmark;
    const siftcu_match match = job->points.matches[slot];
    if (!job->points.schedule->matched || !landmark->exists || match.index < 0 ||
        match.distance > SIFTCU_RIVAL_SHARE * landmark->rival_distance)
        return false;
    const siftcu_matrix from_feature = siftcu_feature_frame(job->tracked.frame.features[match.index]);
    *patch = siftcu_project_patch(&from_feature, landmark->patch);
    return true;
}

#endif
