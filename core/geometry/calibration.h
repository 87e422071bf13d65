/* What the files of self-calibration share. */
#ifndef SIFTCU_CORE_GEOMETRY_CALIBRATION_H
#define SIFTCU_CORE_GEOMETRY_CALIBRATION_H

#include "siftcu.h"

/* The mean error that the sample's fundamental matrix leaves. */
double siftcu_sample_noise(const siftcu_lens_sample *sample);

#endif
