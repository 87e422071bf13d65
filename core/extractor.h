/* The inside of an extractor, for objects that go on from its frames to later stages. */
#ifndef SIFTCU_CORE_EXTRACTOR_H
#define SIFTCU_CORE_EXTRACTOR_H

#include "core/results.h"

struct siftcu_extractor {
    siftcu_context *context;
    siftcu_extractor_params params;
    siftcu_plan plan;
    siftcu_slot *slot; /* built for the plan, or NULL */
    enum { SIFTCU_EXTRACTOR_IDLE, SIFTCU_EXTRACTOR_BUSY, SIFTCU_EXTRACTOR_DONE } phase;
    siftcu_results results;
    siftcu_features features;
    siftcu_level level;
    float *level_pixels;
};

/* Copies and checks a caller's parameters, which may be NULL. */
siftcu_status siftcu_adopt_extractor_params(siftcu_extractor_params *params, const siftcu_extractor_params *given,
                                            siftcu_error *err);

/* Allocates for images that fit the plan, and tells where each one's frame will be. That holds while the results are
 * in device memory and nobody keeps them. */
siftcu_status siftcu_extractor_build(siftcu_extractor *extractor, const siftcu_plan *plan, siftcu_frame *frame,
                                     siftcu_error *err);

/* Says what follows each extraction. It must come once after each build. */
siftcu_status siftcu_extractor_connect(siftcu_extractor *extractor, siftcu_consumer consumer, siftcu_error *err);

/* Starts extraction and the later stages, on an image that has been adopted and fits the plan. */
siftcu_status siftcu_extractor_start(siftcu_extractor *extractor, const siftcu_image *image,
                                     siftcu_stage_arguments arguments, siftcu_error *err);

/* Waits for them, if an image is in flight. */
siftcu_status siftcu_extractor_finish(siftcu_extractor *extractor, siftcu_error *err);

#endif
