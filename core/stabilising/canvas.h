/* The picture's own coordinates, and the corrections that can be made to it.
 *
 * The origin is the picture's middle, the unit is half its diagonal, and both axes have one scale. A correction moves
 * each point by a cubic polynomial. It is a sum of modes, which are orthonormal over the picture: an amplitude is the
 * root-mean-square distance that its mode moves the points. */
#ifndef SIFTCU_CORE_STABILISING_CANVAS_H
#define SIFTCU_CORE_STABILISING_CANVAS_H

#include "core/geometry/matrix.h"

/* Products of Legendre polynomials. */
enum {
    SIFTCU_TERM_1,
    SIFTCU_TERM_X,
    SIFTCU_TERM_Y,
    SIFTCU_TERM_XX,
    SIFTCU_TERM_XY,
    SIFTCU_TERM_YY,
    SIFTCU_TERM_XXX,
    SIFTCU_TERM_XXY,
    SIFTCU_TERM_XYY,
    SIFTCU_TERM_YYY,
    SIFTCU_TERMS,
};

/* The first modes are those of a similarity. */
enum {
    SIFTCU_SHIFT_X,
    SIFTCU_SHIFT_Y,
    SIFTCU_ROLL,
    SIFTCU_ZOOM,
    SIFTCU_SIMILARITY_MODES,
    SIFTCU_MODES = 2 * SIFTCU_TERMS,
};

/* How much a mode shows, if it lasts. */
typedef enum siftcu_distortion {
    SIFTCU_DISTORTS_NOTHING,
    SIFTCU_DISTORTS_SIZE,
    SIFTCU_DISTORTS_PERSPECTIVE,
    SIFTCU_DISTORTS_SHAPE,
    SIFTCU_DISTORTS_LINES,
    SIFTCU_DISTORTIONS,
} siftcu_distortion;

/* It moves each axis by a share of one term. */
typedef struct siftcu_mode {
    int term[2];
    double share[2];
    siftcu_distortion distortion;
} siftcu_mode;

typedef struct siftcu_correction {
    double amplitudes[SIFTCU_MODES];
} siftcu_correction;

typedef struct siftcu_canvas {
    siftcu_size picture;
    siftcu_vec2 half;  /* from the middle to the centre of the last pixel */
    siftcu_vec2 pixel; /* the size of one */
    double keep;       /* the least share of the area to show */
    double crop;       /* the share of each side that is shown, with no correction */
    siftcu_mode modes[SIFTCU_MODES];
} siftcu_canvas;

siftcu_canvas siftcu_make_canvas(siftcu_size picture, const siftcu_stabiliser_params *params);

static inline siftcu_vec2 siftcu_to_canvas(const siftcu_canvas *canvas, double x, double y)
{
    return (siftcu_vec2){x * canvas->pixel.x - canvas->half.x, y * canvas->pixel.y - canvas->half.y};
}

/* Of a homography between pixels. */
siftcu_mat3 siftcu_motion_on_canvas(const siftcu_canvas *canvas, const double *by_rows);

SIFTCU_MATH void siftcu_evaluate_terms(const siftcu_canvas *canvas, siftcu_vec2 point, double terms[SIFTCU_TERMS])
{
    const double x = point.x * (1 / canvas->half.x), y = point.y * (1 / canvas->half.y);
    terms[SIFTCU_TERM_1] = 1;
    terms[SIFTCU_TERM_X] = sqrt(3) * x;
    terms[SIFTCU_TERM_Y] = sqrt(3) * y;
    terms[SIFTCU_TERM_XX] = sqrt(5) / 2 * (3 * x * x - 1);
    terms[SIFTCU_TERM_YY] = sqrt(5) / 2 * (3 * y * y - 1);
    terms[SIFTCU_TERM_XXX] = sqrt(7) / 2 * (5 * x * x - 3) * x;
    terms[SIFTCU_TERM_YYY] = sqrt(7) / 2 * (5 * y * y - 3) * y;
    terms[SIFTCU_TERM_XY] = terms[SIFTCU_TERM_X] * terms[SIFTCU_TERM_Y];
    terms[SIFTCU_TERM_XXY] = terms[SIFTCU_TERM_XX] * terms[SIFTCU_TERM_Y];
    terms[SIFTCU_TERM_XYY] = terms[SIFTCU_TERM_X] * terms[SIFTCU_TERM_YY];
}

/* A correction by its terms, which is quicker to apply. */
typedef struct siftcu_field {
    double coefficients[2][SIFTCU_TERMS];
} siftcu_field;

siftcu_field siftcu_field_of(const siftcu_canvas *canvas, const siftcu_correction *correction);

/* How far it moves a point. */
SIFTCU_MATH siftcu_vec2 siftcu_displacement(const siftcu_canvas *canvas, const siftcu_field *field, siftcu_vec2 point)
{
    double terms[SIFTCU_TERMS];
    siftcu_evaluate_terms(canvas, point, terms);
    siftcu_vec2 sum = {0, 0};
#pragma GCC unroll SIFTCU_TERMS
    for (int i = 0; i < SIFTCU_TERMS; i++) {
        sum.x += field->coefficients[0][i] * terms[i];
        sum.y += field->coefficients[1][i] * terms[i];
    }
    return sum;
}

/* Gauss's quadrature: a weighted sum over these few points is the mean over the picture of any product of two terms. */
enum { SIFTCU_GRID_POINTS = 16 };

siftcu_vec2 siftcu_grid_point(const siftcu_canvas *canvas, int index, double *weight);

/* The correction nearest to a homography. */
siftcu_correction siftcu_correction_like(const siftcu_canvas *canvas, siftcu_mat3 homography);

#endif
