/* Self-calibration: the lens that best explains pairs of views, each pair with a relative pose of its own.
 * Lengths are in longer sides of the picture, and positions are from its centre. */
#ifndef APP_COMMANDS_COLMAP_CALIBRATION_H
#define APP_COMMANDS_COLMAP_CALIBRATION_H

#include "render/matrix.h"
#include "siftcu.h"

#define CALIBRATION_POINTS 256
#define CALIBRATION_PAIRS 64

typedef struct calibration_pair {
    int count;
    siftcu_pair points[CALIBRATION_POINTS];
    matrix fundamental;
} calibration_pair;

/* X and Y are the principal point. Without the radial terms, distortion would pull the others astray. */
enum { LENS_LOG_FOCAL, LENS_X, LENS_Y, LENS_K1, LENS_K2, LENS_TERMS };

typedef struct lens {
    double terms[LENS_TERMS];
    double doubts[LENS_TERMS]; /* standard deviations: large for a term that the camera's motion leaves open */
} lens;

/* From at most CALIBRATION_PAIRS, which must show depth. `focal` is where to start, or 0. */
lens calibration_fit(const calibration_pair *pairs, int count, double focal);

/* The ratio of the two views' focal lengths that suits the pair best, to 1%. */
double calibration_zoom(const lens *optics, const calibration_pair *pair);

/* The mean error that its fundamental matrix leaves. */
double calibration_noise(const calibration_pair *pair);

/* Whether the lens does nearly as well as the pair's fundamental matrix, which would allow a zoom between the views. */
bool calibration_explains(const lens *optics, const calibration_pair *pair);

#endif
