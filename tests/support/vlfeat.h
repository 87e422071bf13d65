/* VLFeat's SIFT, the reference, in siftcu's conventions. */
#ifndef SIFTCU_TESTS_VLFEAT_H
#define SIFTCU_TESTS_VLFEAT_H

#include "tests/support/picture.h"

/* The stages of the SiftCU paper. */
enum { PAPER_SCALE_SPACE, PAPER_KEYPOINTS, PAPER_DESCRIPTORS, PAPER_STAGES };

/* Doubles the picture and keeps every feature, in scratch memory. Responses are 0, and stage_ms is by paper stage. */
siftcu_features vlfeat_extract(picture source, float contrast);

/* The parameters with which siftcu does the same. */
siftcu_extractor_params params_like_vlfeat(float contrast);

#endif
