/* Reweighted least squares over a sample of the trails. */
#ifndef SIFTCU_CORE_STABILISING_WEIGHTS_H
#define SIFTCU_CORE_STABILISING_WEIGHTS_H

#include "core/geometry/median.h"
#include "core/stabilising/trails.h"

enum { SIFTCU_MAX_SAMPLED = 1000, SIFTCU_REWEIGHTINGS = 3 };

typedef struct siftcu_trail_sample {
    int count;
    const siftcu_trail *trails[SIFTCU_MAX_SAMPLED];
    double squares[SIFTCU_MAX_SAMPLED]; /* of the residuals */
    double weights[SIFTCU_MAX_SAMPLED];
} siftcu_trail_sample;

/* Takes those that suit, or an even share of them if there are too many. */
static inline void siftcu_sample_trails(siftcu_trail_sample *sample, const siftcu_trails *trails,
                                        bool (*suits)(const siftcu_trail *))
{
    int suitable = 0;
    for (int i = 0; i < trails->count; i++)
        suitable += suits(&trails->trails[i]);
    sample->count = 0;
    for (int i = 0, credit = 0; i < trails->count; i++) {
        if (!suits(&trails->trails[i]))
            continue;
        credit += siftcu_min(suitable, SIFTCU_MAX_SAMPLED);
        if (credit >= suitable) {
            credit -= suitable;
            sample->trails[sample->count++] = &trails->trails[i];
        }
    }
}

/* Cauchy's weights, with a half at `width` times the median residual. */
static inline void siftcu_reweigh(siftcu_trail_sample *sample, double width)
{
    const double rounding = 1e-12; /* the square of a thousandth of a pixel, or so */
    memcpy(sample->weights, sample->squares, sample->count * sizeof *sample->squares);
    const double scale = 1 / (width * width * siftcu_median(sample->weights, sample->count) + rounding);
    for (int i = 0; i < sample->count; i++)
        sample->weights[i] = 1 / (1 + scale * sample->squares[i]);
}

#endif
