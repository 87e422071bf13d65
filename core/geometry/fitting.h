/* What the steps that fit a model work on. Pointers are to device memory. */
#ifndef SIFTCU_CORE_GEOMETRY_FITTING_H
#define SIFTCU_CORE_GEOMETRY_FITTING_H

#include "core/arena.h"
#include "siftcu.h"

typedef struct siftcu_point {
    float x, y;
} siftcu_point;

typedef struct siftcu_matrix {
    float m[9], determinant;
} siftcu_matrix;

/* Equations are well conditioned only in coordinates near 1 (Hartley 1997). In doubles, roughly near will do. */
typedef struct siftcu_centre {
    double x, y, scale;
} siftcu_centre;

typedef struct siftcu_centring {
    siftcu_centre first, second;
} siftcu_centring;

typedef struct siftcu_fitting_state {
    int count;
    uint64_t best; /* the best guess's support, as the bits of a float, above its number */
} siftcu_fitting_state;

typedef struct siftcu_fitting {
    float threshold;
    int guess_count;
    siftcu_centring centring;
    siftcu_pair *pairs;
    siftcu_matrix *guesses;
    siftcu_fitting_state *state;
} siftcu_fitting;

/* All that siftcu_fit_pairs() hands to a back end. */
typedef struct siftcu_fit_job {
    siftcu_fitting fitting;
    siftcu_model model;
    int *guesses_needed; /* at most the fitting's guess_count */
    siftcu_fit *fit;
    bool *inliers;
} siftcu_fit_job;

/* Its steps, in order: see core/parallel.h and core/geometry/fit_steps.h. */
#define SIFTCU_FIT_STEPS(WIDE, BLOCK)                                                                                  \
    WIDE(siftcu_begin_fit) BLOCK(siftcu_review_fit) WIDE(siftcu_continue_fit) BLOCK(siftcu_end_fit)

void siftcu_carve_fitting(siftcu_fitting *fitting, siftcu_arena *arena, int capacity, int guess_count, float threshold);

#endif
