/* What the crop asks of a correction: that no border shows, and that enough of the picture does. */
#ifndef SIFTCU_CORE_STABILISING_CROP_H
#define SIFTCU_CORE_STABILISING_CROP_H

#include "core/stabilising/canvas.h"

/* It is met if slack + gradient . change is not negative, for a change of the similarity's modes. */
typedef struct siftcu_crop_limit {
    double slack, gradient[SIFTCU_SIMILARITY_MODES];
} siftcu_crop_limit;

enum { SIFTCU_MAX_CROP_LIMITS = 12 };

/* Limits of one kind, which have a little to spare, since they are approximate. */
typedef struct siftcu_crop_rule {
    int modes; /* the first so many may be changed to meet it */
    int count;
    void (*list)(siftcu_crop_limit *limits, const siftcu_canvas *canvas, const siftcu_field *field);
} siftcu_crop_rule;

extern const siftcu_crop_rule siftcu_area_rule, siftcu_border_rule;

/* Sets a frame's mesh and `kept`. If they would break the crop's rules, it weakens the correction until they do not,
 * and gives true. */
bool siftcu_make_mesh(siftcu_steady_frame *frame, const siftcu_canvas *canvas, siftcu_correction *correction);

#endif
