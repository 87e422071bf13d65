/* Normal equations for some modes of each frame in a window. A frame meets only the two before it, so they are banded.
 */
#ifndef SIFTCU_CORE_STABILISING_EQUATIONS_H
#define SIFTCU_CORE_STABILISING_EQUATIONS_H

#include "core/solving/skyline.h"
#include "core/stabilising/trails.h"

enum { SIFTCU_MAX_WINDOW = SIFTCU_MAX_LOOK_AHEAD + 1, SIFTCU_MAX_UNKNOWNS = SIFTCU_MAX_WINDOW * SIFTCU_MODES };

typedef struct siftcu_equations {
    int modes;
    siftcu_skyline matrix;
    double right[SIFTCU_MAX_UNKNOWNS]; /* the right-hand side, and then the solution */

    int first[SIFTCU_MAX_UNKNOWNS];
    size_t offsets[SIFTCU_MAX_UNKNOWNS];
    double values[SIFTCU_MAX_UNKNOWNS * SIFTCU_SPAN * SIFTCU_MODES];
} siftcu_equations;

/* Makes them all zeros. */
void siftcu_equations_start(siftcu_equations *equations, int frames, int modes);

/* Starts them with another's matrix, less its later modes, and zeros on the right. */
void siftcu_equations_extract(siftcu_equations *equations, const siftcu_equations *from, int modes);

/* The entries where a mode of one frame meets those of the same frame, up to itself, or of an earlier one. */
static inline double *siftcu_equations_block(const siftcu_equations *equations, int frame, int mode, int earlier)
{
    return siftcu_skyline_row(&equations->matrix, frame * equations->modes + mode) +
           (ptrdiff_t)earlier * equations->modes;
}

/* It uses up the matrix. If there is no solution, it gives zeros. */
void siftcu_equations_solve(siftcu_equations *equations);

#endif
