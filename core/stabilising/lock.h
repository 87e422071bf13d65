/* Holding the view still. Each track is anchored where the view first shows it, and each frame is fitted to the anchors
 * afresh, so errors do not add up. If the camera leaves the view far behind, the lock lets go until it comes to rest.
 */
#ifndef SIFTCU_CORE_STABILISING_LOCK_H
#define SIFTCU_CORE_STABILISING_LOCK_H

#include "core/stabilising/pace.h"
#include "core/stabilising/trails.h"

typedef struct siftcu_lock {
    siftcu_mat3 to_view;        /* from the last frame */
    double wait;                /* how much longer the camera must rest, in seconds; 0 while the view is held */
    siftcu_correction held;     /* as last given */
    siftcu_correction leftover; /* what was held when the lock let go, which dies away */
} siftcu_lock;

/* Takes in the trails' last frame, which came so many seconds after the one before, and gives the correction that would
 * hold it still. */
siftcu_correction siftcu_lock_follow(siftcu_lock *lock, const siftcu_canvas *canvas, siftcu_trails *trails,
                                     const siftcu_frame_step *step, double seconds);

/* Moves all that the view shows. */
void siftcu_lock_shift(siftcu_lock *lock, siftcu_trails *trails, siftcu_vec2 shift);

#endif
