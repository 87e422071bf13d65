/* What the steps that fit a model work on. Pointers are to device memory. */
#ifndef SIFTCU_CORE_GEOMETRY_FITTING_H
#define SIFTCU_CORE_GEOMETRY_FITTING_H

#include "core/arena.h"
#include "core/geometry/matrix.h"

enum { SIFTCU_MAX_PARAMETERS = 12 }; /* a 3x4 camera matrix */

/* A model as it is solved for, and as it is scored. What the parameters mean is the model's own affair. */
typedef struct siftcu_solution {
    double parameters[SIFTCU_MAX_PARAMETERS];
} siftcu_solution;

typedef struct siftcu_hypothesis {
    float parameters[SIFTCU_MAX_PARAMETERS];
} siftcu_hypothesis;

typedef struct siftcu_ransac_state {
    int count;          /* of the data */
    int samples_needed; /* as the first batch shows */
    uint64_t best;      /* the best hypothesis's score, as the bits of a float, above its sample's number */
} siftcu_ransac_state;

/* See core/geometry/local_optimisation.h. */
enum {
    SIFTCU_LOCAL_ROUNDS = 8,
    SIFTCU_ROUND_SAMPLES = 32,
    SIFTCU_LOCAL_SAMPLES = SIFTCU_LOCAL_ROUNDS * SIFTCU_ROUND_SAMPLES
};

typedef struct siftcu_ransac {
    float threshold; /* on an inlier's error */
    int max_samples;
    siftcu_hypothesis *hypotheses; /* each sample's best; those of local optimisation follow the max_samples */
    siftcu_ransac_state *state;
} siftcu_ransac;

/* One sample without an outlier is not enough, since noise spoils many. */
#define SIFTCU_CLEAN_SAMPLES 32.0f

/* How many samples, up to `most`, to draw when this share of the data are inliers. */
SIFTCU_MATH int siftcu_samples_needed(int sample_size, float inlier_share, int most)
{
    const float chance = powf(inlier_share, (float)sample_size);
    return chance * (float)most > SIFTCU_CLEAN_SAMPLES ? (int)(SIFTCU_CLEAN_SAMPLES / chance) : most;
}

enum {
    SIFTCU_HOMOGRAPHY_SAMPLE = 4,
    SIFTCU_FUNDAMENTAL_SAMPLE = 8,
    SIFTCU_MIN_REDUNDANCY = 2, /* any sample fits its own model, so that needs this many times as many inliers */
};

/* Equations are well conditioned only in coordinates near 1 (Hartley 1997). In doubles, roughly near will do. */
typedef struct siftcu_centre {
    double x, y, scale;
} siftcu_centre;

typedef struct siftcu_centring {
    siftcu_centre first, second;
} siftcu_centring;

typedef struct siftcu_pair_weight {
    float vote;       /* how much the pair counts */
    float strictness; /* the factor on its squared error: under 1 if it is less precise than the threshold assumes */
} siftcu_pair_weight;

/* RANSAC on pairs of positions. */
typedef struct siftcu_fitting {
    siftcu_ransac ransac;
    siftcu_centring centring;
    siftcu_pair *pairs;
    siftcu_pair_weight *weights; /* or NULL if the pairs are all alike */
} siftcu_fitting;

void siftcu_carve_fitting(siftcu_fitting *fitting, siftcu_arena *arena, int capacity, int max_samples, float threshold);

typedef struct siftcu_matched_features {
    const siftcu_keypoint *queries, *candidates;
    const siftcu_match *matches; /* for each query */
    int query_count, candidate_count;
} siftcu_matched_features;

typedef struct siftcu_fit_report {
    siftcu_fit fit;
    int invalid_matches; /* if there are any, nothing is fitted */
    siftcu_centring centring;
} siftcu_fit_report;

/* All that a fitter hands to a back end. */
typedef struct siftcu_fit_job {
    siftcu_model model;
    siftcu_fitting fitting;          /* but for its centring, which the first step leaves in the report */
    siftcu_matched_features matched; /* without matches, the pairs are in place already, */
    int pair_count;                  /* and are this many */
    int32_t *pair_queries;           /* for each pair that is made from a match */
    bool *inliers;
    siftcu_fit_report *report;
} siftcu_fit_job;

/* Its steps, in order: see core/parallel.h and core/geometry/fit_steps.h. */
#define SIFTCU_FIT_STEPS(WIDE, BLOCK)                                                                                  \
    BLOCK(siftcu_prepare_fit)                                                                                          \
    WIDE(siftcu_begin_fit)                                                                                             \
    BLOCK(siftcu_review_fit)                                                                                           \
    WIDE(siftcu_continue_fit)                                                                                          \
    BLOCK(siftcu_end_fit)

#endif
