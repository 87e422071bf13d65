/* Matches two views, and keeps the matches that one geometry explains. */
#ifndef SIFTCU_CORE_VERIFIER_H
#define SIFTCU_CORE_VERIFIER_H

#include "core/heap.h"

/* A view's features, each part where it is read. */
typedef struct siftcu_held_view {
    siftcu_size picture;
    siftcu_features on_device;
    siftcu_features on_host; /* the keypoints alone */
} siftcu_held_view;

/* A pair's result, which owns its arrays. Start from zeros. */
typedef struct siftcu_verdict {
    siftcu_fitted fitted;
    int32_t *candidates;
    siftcu_buffer arrays;
} siftcu_verdict;

typedef struct siftcu_verifier {
    float threshold;
    siftcu_matcher *matcher;
    siftcu_fitter *fitter;
    siftcu_buffer matches;
} siftcu_verifier;

/* From zeros. Uninit it whether or not this succeeds. */
siftcu_status siftcu_verifier_init(siftcu_verifier *verifier, siftcu_context *context,
                                   const siftcu_gallery_params *params, siftcu_error *err);
void siftcu_verifier_uninit(siftcu_verifier *verifier);

siftcu_status siftcu_verify_pair(siftcu_verifier *verifier, const siftcu_held_view *first,
                                 const siftcu_held_view *second, siftcu_verdict *verdict, siftcu_error *err);

#endif
