/* What the crop asks of a correction: that no border shows, and that enough of the picture does. */
#ifndef SIFTCU_CORE_STABILISING_CROP_H
#define SIFTCU_CORE_STABILISING_CROP_H

#include "core/stabilising/canvas.h"

/* Three points along each side, and the area. */
enum { SIFTCU_CROP_LIMITS = 4 * 3 + 1 };

/* It is met if slack + gradient . change is not negative, for a change of the similarity's modes. */
typedef struct siftcu_crop_limit {
    double slack, gradient[SIFTCU_SIMILARITY_MODES];
} siftcu_crop_limit;

/* They have a little to spare, since they are approximate. */
void siftcu_list_crop_limits(siftcu_crop_limit limits[SIFTCU_CROP_LIMITS], const siftcu_canvas *canvas,
                             const siftcu_correction *correction);

/* Sets a frame's mesh and `kept`. If they would break the crop's rules, it weakens the correction until they do not,
 * and gives true. */
bool siftcu_make_mesh(siftcu_steady_frame *frame, const siftcu_canvas *canvas, siftcu_correction *correction);

#endif
