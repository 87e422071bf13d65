/* The inside of an extractor, for the tracker, which has one for each frame in flight. */
#ifndef SIFTCU_CORE_EXTRACTOR_H
#define SIFTCU_CORE_EXTRACTOR_H

#include "core/results.h"

struct siftcu_extractor {
    siftcu_context *context;
    siftcu_extractor_params params;
    siftcu_chain *chain; /* a tracker's, or NULL */
    siftcu_plan plan;
    siftcu_slot *slot; /* built for the plan and chain, or NULL */
    enum { SIFTCU_EXTRACTOR_IDLE, SIFTCU_EXTRACTOR_BUSY, SIFTCU_EXTRACTOR_DONE } phase;
    siftcu_results results; /* features or, with a chain, points */
    siftcu_features features;
    siftcu_level level;
    float *level_pixels;
};

/* Frees the slot, so that the next submit builds one. */
void siftcu_extractor_drop_slot(siftcu_extractor *extractor);

/* Waits if a frame is in flight. */
siftcu_status siftcu_extractor_finish(siftcu_extractor *extractor, siftcu_error *err);

/* Fails if no frame has finished, or if it has no result to give. */
siftcu_status siftcu_extractor_check_result(const siftcu_extractor *extractor, siftcu_error *err);

#endif
