/* The stages that turn a pyramid into features. */
#ifndef SIFTCU_CPU_STAGES_H
#define SIFTCU_CPU_STAGES_H

#include "core/sift/mask.h"
#include "cpu/pyramid.h"
#include "cpu/shortlist.h"

typedef struct siftcu_angles {
    int count;
    float radians[SIFTCU_MAX_ORIENTATIONS];
} siftcu_angles;

/* Fills the pyramid's levels from its grey plane, and the list with its candidates. */
void siftcu_cpu_detect(siftcu_pool *pool, const siftcu_pyramid *pyramid, siftcu_mask mask, siftcu_shortlist *list);

/* Gives a keypoint for each orientation of each candidate, up to the plan's capacity, and returns how many.
 * `angles` is a buffer with an entry for each candidate. */
int siftcu_cpu_orient(siftcu_pool *pool, const siftcu_pyramid *pyramid, const siftcu_shortlist *list,
                      siftcu_angles *angles, siftcu_keypoint *keypoints);

void siftcu_cpu_describe(siftcu_pool *pool, const siftcu_pyramid *pyramid, const siftcu_keypoint *keypoints, int count,
                         uint8_t *descriptors);

#endif
