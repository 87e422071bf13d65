/* Chaining matches into tracks. A frame's features are the queries and the last frame's are the candidates. Unmatched
 * features start tracks, numbered in the features' order. */
#ifndef SIFTCU_CORE_CHAIN_H
#define SIFTCU_CORE_CHAIN_H

#include "core/maths.h"
#include "siftcu.h"

/* `unused_track` is taken only if there is no match. */
SIFTCU_MATH siftcu_track_point siftcu_chain_point(siftcu_keypoint keypoint, siftcu_match match,
                                                  const siftcu_track_point *last_points, int64_t unused_track)
{
    siftcu_track_point point = {unused_track, keypoint, keypoint.x, keypoint.y, 0};
    if (match.index >= 0) {
        const siftcu_track_point *last = &last_points[match.index];
        point.track = last->track;
        point.previous_x = last->keypoint.x;
        point.previous_y = last->keypoint.y;
        point.age = last->age + 1;
    }
    return point;
}

#endif
