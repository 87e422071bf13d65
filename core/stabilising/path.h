/* Planning the corrections of the frames that wait. They minimise the shake that is left, plus a cost for each mode's
 * amplitude that sets how slow a motion it may take out. For one mode and an even rate, that is Whittaker's smoother.
 * The similarity's modes are then bent to the crop's limits. */
#ifndef SIFTCU_CORE_STABILISING_PATH_H
#define SIFTCU_CORE_STABILISING_PATH_H

#include "core/stabilising/shake.h"
#include "core/stabilising/springs.h"

/* A frame that has points. */
typedef struct siftcu_knot {
    siftcu_frame_step step; /* from the knot before */
    bool has_shake;
    siftcu_shake shake;       /* at the knot before */
    siftcu_correction target; /* what the cost is measured from */
    siftcu_correction draft;  /* as if the crop could move anywhere */
    siftcu_correction correction;
    bool is_limited;
    bool is_adrift; /* a lock has let go of the view */
} siftcu_knot;

enum { SIFTCU_KNOT_SLOTS = SIFTCU_SPAN - 1 + SIFTCU_MAX_WINDOW };

/* Start from zeros, and set the first two. */
typedef struct siftcu_path {
    double smoothing;  /* the period, in seconds, of a motion that is halved */
    double usual_step; /* in seconds too. It is the unit of time in the equations */
    /* The shot's knots: those that have been given out, and all. */
    int64_t settled, count;
    siftcu_knot knots[SIFTCU_KNOT_SLOTS];

    siftcu_equations equations, similarity;
    siftcu_springs springs;
} siftcu_path;

static inline siftcu_knot *siftcu_path_knot(siftcu_path *path, int64_t index)
{
    return &path->knots[index % SIFTCU_KNOT_SLOTS];
}

/* Sets the corrections of the knots that are not settled, to go on smoothly from those that are. */
void siftcu_path_plan(siftcu_path *path, const siftcu_canvas *canvas, bool shot_has_ended);

#endif
