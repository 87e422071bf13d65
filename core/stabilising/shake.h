/* The shake at one frame: the mean square acceleration of the background's points, as a quadratic function of the
 * corrections to that frame and its two neighbours. Steady parallax has no acceleration, and so does not count. */
#ifndef SIFTCU_CORE_STABILISING_SHAKE_H
#define SIFTCU_CORE_STABILISING_SHAKE_H

#include "core/stabilising/pace.h"
#include "core/stabilising/trails.h"

enum {
    /* Along one axis, a point's acceleration is its own, plus a multiple of each coefficient of the three fields. */
    SIFTCU_OWN_ACCELERATION = SIFTCU_SPAN * SIFTCU_TERMS,
    SIFTCU_SHAKE_FACTORS = SIFTCU_OWN_ACCELERATION + 2,
};

/* The mean products of those factors, times the usual steps that the frame stands for. */
typedef struct siftcu_shake {
    double products[SIFTCU_OWN_ACCELERATION][SIFTCU_SHAKE_FACTORS];
} siftcu_shake;

/* At the last frame but one of the trails, which lies between the two steps. Both must be known. */
void siftcu_measure_shake(siftcu_shake *shake, const siftcu_canvas *canvas, const siftcu_trails *trails,
                          const siftcu_frame_step steps[2]);

#endif
