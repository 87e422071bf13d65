/* Bending a path to its limits. Each is a one-sided spring, and Newton's method finds where they balance the path's own
 * stiffness. The springs start soft, so that the path eases onto them. */
#ifndef SIFTCU_CORE_STABILISING_SPRINGS_H
#define SIFTCU_CORE_STABILISING_SPRINGS_H

#include "core/stabilising/crop.h"
#include "core/stabilising/equations.h"

typedef struct siftcu_spring {
    siftcu_crop_limit limit;
    double slack, force;           /* with the changes so far */
    double next_slack, next_force; /* after a whole step of Newton's */
} siftcu_spring;

typedef struct siftcu_springs {
    int frames;
    const siftcu_crop_rule *rule;
    siftcu_spring springs[SIFTCU_MAX_WINDOW * SIFTCU_MAX_CROP_LIMITS]; /* the rule's count for each frame */
    double changes[SIFTCU_MAX_WINDOW * SIFTCU_SIMILARITY_MODES];       /* the rule's modes for each frame */
    siftcu_equations equations;
} siftcu_springs;

/* Starts them with no frames. */
void siftcu_springs_start(siftcu_springs *springs, const siftcu_crop_rule *rule);
void siftcu_springs_add(siftcu_springs *springs, const siftcu_canvas *canvas, const siftcu_correction *correction);

/* Sets the changes, whose cost is the matrix of `path`. The springs' stiffness rises from `softest` to `stiffest`. */
void siftcu_springs_balance(siftcu_springs *springs, const siftcu_equations *path, double softest, double stiffest);

/* Makes a frame's changes, and gives whether one of its springs is pressed. */
bool siftcu_springs_apply(const siftcu_springs *springs, int frame, siftcu_correction *correction);

#endif
