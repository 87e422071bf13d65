/* A frame as the camera's path needs it. */
#ifndef SIFTCU_CORE_SOLVING_VIEW_H
#define SIFTCU_CORE_SOLVING_VIEW_H

#include "core/heap.h"
#include "core/solving/reprojection.h"

enum { SIFTCU_NO_WORLD = 0 };

/* A track's point in a frame. */
typedef struct siftcu_mark {
    unsigned track : 31; /* its id's low bits */
    unsigned is_foreground : 1;
    siftcu_measurement measured;
} siftcu_mark;

/* A mark of a keyframe. Its view is negative if there is none. */
typedef struct siftcu_link {
    int view, mark;
} siftcu_link;

/* Start from zeros. It owns its arrays, which have an entry for each mark. */
typedef struct siftcu_view {
    int64_t frame;
    siftcu_size picture;
    bool follows_cut, is_keyframe;
    int count;
    siftcu_mark *marks;
    siftcu_link *earlier;       /* in a map: the same point in the last view before this that has it */
    siftcu_keypoint *keypoints; /* these two are NULL if it is not described */
    uint8_t *descriptors;
    siftcu_buffer buffer;

    int world; /* of its pose, if it has one */
    siftcu_camera_pose pose;
} siftcu_view;

/* Makes room for either of the next two, and keeps what it holds. */
siftcu_status siftcu_view_reserve(siftcu_view *view, int count, bool is_described, siftcu_error *err);

/* Sets its count, and leaves its arrays to be filled. */
void siftcu_view_lay_out(siftcu_view *view, int count, bool is_described);

/* Only a keyframe's copy is described. */
void siftcu_view_copy(siftcu_view *to, const siftcu_view *from);

static inline bool siftcu_is_same_size(siftcu_size a, siftcu_size b)
{
    return a.width == b.width && a.height == b.height;
}

siftcu_features siftcu_view_features(const siftcu_view *view);

#endif
