/* Comparing sets of features in host memory. */
#ifndef SIFTCU_TESTS_FEATURE_SET_H
#define SIFTCU_TESTS_FEATURE_SET_H

#include "siftcu.h"

/* How well one set reproduces a reference. A reference keypoint is found if the set has one within 0.5 px and 10% of
 * its scale; of several, the one with the nearest angle is its partner. */
typedef struct agreement {
    float found;   /* share of the reference */
    float aligned; /* share of those found whose angle is within 0.1 radians */
    /* Medians over those found. */
    float offset, angle_error, scale_error, response_error; /* the last two as shares */
    float cosine;
    float low_cosine; /* that a tenth fall below */
    char text[256];   /* all of these, for a message */
} agreement;

agreement compare_features(siftcu_features reference, siftcu_features set);

/* From 0 to pi. */
float angle_between(float a, float b);

float descriptor_cosine(const uint8_t *a, const uint8_t *b);

static inline const uint8_t *descriptor_of(siftcu_features set, int index)
{
    return set.descriptors + (size_t)index * SIFTCU_DESCRIPTOR_BYTES;
}

/* The value that `share` of them fall below, or NaN if there are none. Sorts them. */
float quantile(float *values, int count, float share);

#endif
