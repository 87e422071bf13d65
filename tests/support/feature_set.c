#include "tests/support/feature_set.h"

#include "core/maths.h"
#include "tests/support/scratch.h"

#include <stdio.h>
#include <stdlib.h>

float angle_between(float a, float b)
{
    return fabsf(remainderf(a - b, 2.0f * SIFTCU_PI));
}

static double dot(const uint8_t *a, const uint8_t *b)
{
    int sum = 0;
    for (int i = 0; i < SIFTCU_DESCRIPTOR_BYTES; i++)
        sum += a[i] * b[i];
    return sum;
}

float descriptor_cosine(const uint8_t *a, const uint8_t *b)
{
    return (float)(dot(a, b) / fmax(sqrt(dot(a, a) * dot(b, b)), 1.0));
}

static int compare_floats(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

float quantile(float *values, int count, float share)
{
    qsort(values, count, sizeof *values, compare_floats);
    return count ? values[(int)(share * (float)(count - 1))] : NAN;
}

static int find_partner(siftcu_keypoint wanted, siftcu_features set)
{
    int partner = -1;
    for (int i = 0; i < set.count; i++) {
        const siftcu_keypoint point = set.keypoints[i];
        const float dx = point.x - wanted.x, dy = point.y - wanted.y;
        if (!(dx * dx + dy * dy <= 0.25f && fabsf(point.scale / wanted.scale - 1.0f) <= 0.1f))
            continue;
        if (partner < 0 ||
            angle_between(point.angle, wanted.angle) < angle_between(set.keypoints[partner].angle, wanted.angle))
            partner = i;
    }
    return partner;
}

agreement compare_features(siftcu_features reference, siftcu_features set)
{
    enum { OFFSET, ANGLE, SCALE, RESPONSE, COSINE, MEASURES };
    float *measures[MEASURES];
    for (int m = 0; m < MEASURES; m++)
        measures[m] = scratch_alloc(reference.count, sizeof(float));
    int found = 0, aligned = 0;
    for (int i = 0; i < reference.count; i++) {
        const int partner = find_partner(reference.keypoints[i], set);
        if (partner < 0)
            continue;
        const siftcu_keypoint wanted = reference.keypoints[i], point = set.keypoints[partner];
        measures[OFFSET][found] = hypotf(point.x - wanted.x, point.y - wanted.y);
        measures[ANGLE][found] = angle_between(point.angle, wanted.angle);
        measures[SCALE][found] = fabsf(point.scale / wanted.scale - 1.0f);
        measures[RESPONSE][found] = fabsf(point.response / wanted.response - 1.0f);
        measures[COSINE][found] = descriptor_cosine(descriptor_of(reference, i), descriptor_of(set, partner));
        aligned += measures[ANGLE][found++] < 0.1f;
    }

    agreement result = {
        .found = (float)found / (float)reference.count,
        .aligned = (float)aligned / (float)found,
        .offset = quantile(measures[OFFSET], found, 0.5f),
        .angle_error = quantile(measures[ANGLE], found, 0.5f),
        .scale_error = quantile(measures[SCALE], found, 0.5f),
        .response_error = quantile(measures[RESPONSE], found, 0.5f),
        .cosine = quantile(measures[COSINE], found, 0.5f),
        .low_cosine = quantile(measures[COSINE], found, 0.1f),
    };
    snprintf(result.text, sizeof result.text,
             "%d features against %d: found %.3f, aligned %.3f; median errors %.4f px, %.4f rad, scale %.4f, "
             "response %.4f; cosine %.4f, lowest tenth %.4f",
             set.count, reference.count, result.found, result.aligned, result.offset, result.angle_error,
             result.scale_error, result.response_error, result.cosine, result.low_cosine);
    return result;
}
