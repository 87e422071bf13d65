/* Turning a frame's matches into track points, and keeping the frame for the next one. */
#ifndef SIFTCU_GPU_LINK_H
#define SIFTCU_GPU_LINK_H

#include "gpu/stages.h"

typedef struct siftcu_gpu_chain_state {
    int64_t next_track;
    int count;   /* of the last frame */
    int started; /* tracks, in the frame being linked */
} siftcu_gpu_chain_state;

typedef struct siftcu_gpu_linking {
    /* The chain's. */
    siftcu_gpu_chain_state *state;
    const siftcu_match *matches;
    siftcu_track_point *new_points, *last_points;
    uint8_t *last_descriptors;
    /* The frame's. */
    int capacity;
    const int *count;
    const siftcu_keypoint *keypoints;
    const uint8_t *descriptors;
    siftcu_track_point *points;
    siftcu_gpu_summary *summary;
} siftcu_gpu_linking;

void siftcu_gpu_link(siftcu_gpu_queue *queue, const siftcu_gpu_linking *linking);

#endif
