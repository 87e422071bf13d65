/* A bundle's linearisation, and the step that solves it.
 *
 * The points are eliminated, which leaves equations in the cameras and the optics: Schur's complement. That would be
 * dense wherever a place is seen again. So a point whose cameras are far apart in their order is cut into pieces, each
 * eliminated as if it were a point of its own. This gives a band matrix, whose factor solves the equations if nothing
 * was cut, and otherwise preconditions conjugate gradients on the true ones. Time and memory so grow linearly. */
#ifndef SIFTCU_CORE_SOLVING_NORMAL_EQUATIONS_H
#define SIFTCU_CORE_SOLVING_NORMAL_EQUATIONS_H

#include "core/geometry/algebra.h"
#include "core/solving/bundle.h"
#include "core/solving/skyline.h"

enum { SIFTCU_BAND_CAMERAS = 32, SIFTCU_LOOK_AHEAD = 12 };

/* A product with the equations is summed in so many portions of the points at most, whatever the number of threads. */
enum { SIFTCU_MAX_PORTIONS = 32 };

typedef float siftcu_narrow_rows[2][SIFTCU_PADDED_TERMS];

/* An observation's two rows, weighted. Floats halve the memory, and are only ever summed in doubles. */
typedef struct siftcu_linear_term {
    siftcu_narrow_rows by_pose;
    float by_point[2][SIFTCU_POINT_TERMS], error[2];
    float basis[2][SIFTCU_POINT_TERMS]; /* by_point, made orthonormal over its piece */
} siftcu_linear_term;

/* Likewise, if any term of the optics is free. */
typedef struct siftcu_optics_term {
    siftcu_narrow_rows by_optics;
    siftcu_narrow_rows reduced; /* less what its piece's point would take up */
} siftcu_optics_term;

typedef struct siftcu_point_term {
    double factors[SIFTCU_TRIANGLE(SIFTCU_POINT_TERMS)]; /* of its damped normal matrix */
    double step[SIFTCU_POINT_TERMS];
    double cost;
} siftcu_point_term;

typedef double siftcu_terms[SIFTCU_PADDED_TERMS];

typedef siftcu_terms siftcu_block[SIFTCU_TERMS];

/* As one loop, which fills whole vectors. Row by row, half vectors would be stored, and loading them would stall. */
SIFTCU_MATH void siftcu_widen(siftcu_terms wide[2], const siftcu_narrow_rows rows)
{
    const float *from = (const float *)rows;
    double *to = (double *)wide;
#pragma omp simd
    for (int k = 0; k < 2 * SIFTCU_PADDED_TERMS; k++)
        to[k] = from[k];
}

/* Adds x times the first row and y times the second. */
SIFTCU_MATH void siftcu_add_rows(siftcu_terms sums, const siftcu_terms rows[2], double x, double y)
{
#pragma omp simd
    for (int k = 0; k < SIFTCU_PADDED_TERMS; k++)
        sums[k] = sums[k] + x * rows[0][k] + y * rows[1][k];
}

/* A block is a camera or, after the last of them, the optics. */
typedef struct siftcu_normal_equations {
    siftcu_bundle *bundle;
    double damping;
    bool is_cut;

    int *piece_first;              /* for each observation, the first of its piece */
    int *by_camera, *camera_first; /* the observations in that order, and where each camera's begin */
    int *first_row, *earliest;     /* of each block: in the matrix, and the first camera that it meets */
    siftcu_linear_term *terms;
    siftcu_optics_term *optics_terms;
    siftcu_point_term *point_terms;
    siftcu_block *optics_shares; /* of the optics' own block, from each camera */
    siftcu_vec2 *values;         /* of a product, for each observation */
    int portions;
    siftcu_terms *portion_sums; /* of a product, by portion and then block */
    siftcu_skyline matrix;
    siftcu_terms *steps; /* of each block */
    double *diagonal;    /* what damping and priors add to each row */
    double *vectors[4];  /* for conjugate gradients */

    siftcu_bundle_camera *kept_cameras; /* for going back from a bad step */
    siftcu_ray_point *kept_points;
} siftcu_normal_equations;

/* In the bundle's own buffers. */
siftcu_status siftcu_lay_out_equations(siftcu_normal_equations *equations, siftcu_bundle *bundle, siftcu_error *err);

/* At the bundle's state and the equations' damping. Gives the cost. */
double siftcu_linearise(siftcu_normal_equations *equations);

/* The same cost without the derivatives, which leaves the linearisation as it was. */
double siftcu_measure_cost(const siftcu_normal_equations *equations);

/* Fills and factorises the band matrix. False if it is not positive definite. */
bool siftcu_reduce(siftcu_normal_equations *equations);

/* Sets the step of each block and point, given that factor. */
void siftcu_find_step(const siftcu_normal_equations *equations);

static inline unsigned siftcu_free_terms(const siftcu_bundle *bundle, int block)
{
    return block < bundle->camera_count ? bundle->cameras[block].free : bundle->free;
}

/* The observation at a place in the cameras' order. Their terms are scattered, so later ones are asked for early. */
SIFTCU_MATH int siftcu_next_by_camera(const siftcu_normal_equations *equations, int place)
{
    const int later = equations->by_camera[place + SIFTCU_LOOK_AHEAD];
    __builtin_prefetch(&equations->terms[later]);
    if (equations->bundle->free)
        __builtin_prefetch(&equations->optics_terms[later]);
    return equations->by_camera[place];
}

// NOLINTBEGIN(bugprone-macro-parentheses): `term` and `row` are declared
#define SIFTCU_FOR_FREE_TERMS(term, row, equations, block)                                                             \
    for (int term##_left = (int)siftcu_free_terms((equations)->bundle, block), term,                                   \
             row = (equations)->first_row[block];                                                                      \
         term##_left && (term = __builtin_ctz(term##_left), true); term##_left &= term##_left - 1, row++)
// NOLINTEND(bugprone-macro-parentheses)

#endif
