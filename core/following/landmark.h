/* A chosen point's landmark: a SIFT feature beside it. Each frame is searched for that as a whole, at any turn and
 * size, so it tells where to look for a point that has been lost. Every step here is for a CUDA warp. */
#ifndef SIFTCU_CORE_FOLLOWING_LANDMARK_H
#define SIFTCU_CORE_FOLLOWING_LANDMARK_H

#include "core/following/points.h"
#include "core/tracking/patch.h"

enum { SIFTCU_LANDMARK_BITS = 13 }; /* only the frame's best features are considered, as only they are matched */

#define SIFTCU_LANDMARK_REACH 3.0f /* in radii. Further off, the error in its angle would mislead */

/* Features whose scales or responses differ by more than this factor are not taken for each other. */
#define SIFTCU_RIVAL_FACTOR 1.5f

/* A match must be nearer than this share of the rival's distance, or it may be the rival. */
#define SIFTCU_RIVAL_SHARE 0.8f

SIFTCU_STEP int siftcu_count_landmarks(const siftcu_frame *frame)
{
    return siftcu_min(*frame->feature_count, 1 << SIFTCU_LANDMARK_BITS);
}

/* Takes the unit disc to a feature's scale and angle. */
SIFTCU_MATH siftcu_matrix siftcu_feature_frame(siftcu_keypoint feature)
{
    const float c = feature.scale * cosf(feature.angle), s = feature.scale * sinf(feature.angle);
    const siftcu_matrix frame = {{c, -s, feature.x, s, c, feature.y, 0, 0, 1}, c * c + s * s};
    return frame;
}

/* -1 if there is none. A stronger one is found again more surely, and so may be further off. */
SIFTCU_STEP int siftcu_find_landmark(const siftcu_frame *frame, siftcu_affine warp)
{
    const float reach = SIFTCU_LANDMARK_REACH * siftcu_patch_radius(warp), near = 0.2f * reach;
    uint32_t best = UINT32_MAX;
    SIFTCU_FOR_LANES (i, siftcu_count_landmarks(frame)) {
        const siftcu_keypoint *feature = &frame->features[i];
        const float squared = siftcu_square_distance(feature->x - warp.x, feature->y - warp.y);
        const uint32_t rank = siftcu_float_bits((squared + near * near) / feature->response);
        const uint32_t key =
            squared < reach * reach ? rank >> SIFTCU_LANDMARK_BITS << SIFTCU_LANDMARK_BITS | i : UINT32_MAX;
        best = key < best ? key : best;
    }
    best = siftcu_warp_least(best);
    return best == UINT32_MAX ? -1 : (int)(best % (1 << SIFTCU_LANDMARK_BITS));
}

SIFTCU_MATH bool siftcu_is_within_factor(float a, float b)
{
    return a < SIFTCU_RIVAL_FACTOR * b && b < SIFTCU_RIVAL_FACTOR * a;
}

/* The ratio test tells apart two things alike only while both are in view. This distance does so when one is hidden. */
SIFTCU_STEP float siftcu_rival_distance(const siftcu_frame *frame, int landmark)
{
    const siftcu_keypoint own = frame->features[landmark];
    const uint8_t *descriptor = frame->descriptors + (size_t)landmark * SIFTCU_DESCRIPTOR_BYTES;
    uint32_t least = UINT32_MAX;
    SIFTCU_FOR_LANES (i, siftcu_count_landmarks(frame)) {
        if (i == landmark || !siftcu_is_within_factor(frame->features[i].scale, own.scale) ||
            !siftcu_is_within_factor(frame->features[i].response, own.response))
            continue;
        const uint8_t *other = frame->descriptors + (size_t)i * SIFTCU_DESCRIPTOR_BYTES;
        uint32_t squared = 0;
        for (int bin = 0; bin < SIFTCU_DESCRIPTOR_BYTES; bin++)
            squared += (descriptor[bin] - other[bin]) * (descriptor[bin] - other[bin]);
        least = squared < least ? squared : least;
    }
    return sqrtf((float)siftcu_warp_least(least));
}

/* Also keeps its descriptor. */
SIFTCU_STEP siftcu_landmark siftcu_choose_landmark(uint8_t *descriptor, const siftcu_frame *frame, siftcu_affine warp)
{
    const int index = siftcu_find_landmark(frame, warp);
    siftcu_landmark landmark = {false, warp, 0.0f};
    if (index < 0)
        return landmark;
    SIFTCU_FOR_LANES (word, SIFTCU_DESCRIPTOR_WORDS)
        ((uint32_t *)descriptor)[word] = ((const uint32_t *)frame->descriptors)[index * SIFTCU_DESCRIPTOR_WORDS + word];
    const siftcu_keypoint feature = frame->features[index],
                          undone = {0.0f, 0.0f, 1.0f / feature.scale, -feature.angle, 0.0f};
    const siftcu_matrix to_feature = siftcu_feature_frame(undone);
    const siftcu_point to_origin = {-feature.x, -feature.y};
    landmark.exists = true;
    landmark.patch = siftcu_project_patch(&to_feature, siftcu_shift_patch(warp, to_origin));
    landmark.rival_distance = siftcu_rival_distance(frame, index);
    return landmark;
}

/* Where the landmark's match in this frame puts the point's patch. False if it has none to trust. */
SIFTCU_STEP bool siftcu_locate_by_landmark(siftcu_affine *patch, const siftcu_landmark *landmark, siftcu_match match,
                                           const siftcu_frame *frame)
{
    if (!landmark->exists || match.index < 0 || match.distance > SIFTCU_RIVAL_SHARE * landmark->rival_distance)
        return false;
    const siftcu_matrix from_feature = siftcu_feature_frame(frame->features[match.index]);
    *patch = siftcu_project_patch(&from_feature, landmark->patch);
    return true;
}

#endif
