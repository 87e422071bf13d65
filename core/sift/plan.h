/* All that follows from an extractor's parameters and an image's shape, worked out once for both back ends. */
#ifndef SIFTCU_CORE_PLAN_H
#define SIFTCU_CORE_PLAN_H

#include "core/sift/descriptor.h"

typedef struct siftcu_plan {
    siftcu_extractor_params params;
    int width, height;
    siftcu_format format;

    /* A doubled first octave has 2 width - 1 columns, the odd ones halfway between the image's, and so for rows.
     * Each later octave has the even rows and columns of the one before. There is always at least one. */
    bool doubled;
    float first_sigma; /* the blur that the first octave starts with, in its own pixels */
    int octave_count;
    siftcu_octave octaves[SIFTCU_MAX_OCTAVES];

    int capacity;  /* the most features that a frame gives */
    int described; /* the best so many get descriptors */
    siftcu_thresholds thresholds;
    siftcu_descriptor_layout descriptor;
} siftcu_plan;

void siftcu_make_plan(siftcu_plan *plan, const siftcu_extractor_params *params, const siftcu_image *image);
bool siftcu_plan_fits(const siftcu_plan *plan, const siftcu_image *image);

/* Fills taps[0] to taps[radius] with the centre and one side of a blur that sums to 1. */
void siftcu_gaussian_taps(float *taps, int radius, float sigma);

#endif
