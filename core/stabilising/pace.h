/* How long each step of a video is. Files round their times, and some have them wrong, so a step counts as a usual one
 * unless the camera's motion bears its time out. */
#ifndef SIFTCU_CORE_STABILISING_PACE_H
#define SIFTCU_CORE_STABILISING_PACE_H

#include "core/stabilising/canvas.h"

/* From one frame with points to the next. */
typedef struct siftcu_frame_step {
    double length; /* in usual steps */
    bool is_known;
    siftcu_mat3 motion; /* on the canvas */
} siftcu_frame_step;

enum { SIFTCU_RECENT_STEPS = 15 };

/* Start from zeros. Times are in seconds. */
typedef struct siftcu_pace {
    int64_t frames;
    double time;  /* the last frame's */
    double clock; /* the same from 0, but always advancing */
    double usual; /* the median of the recent steps */
    double recent[SIFTCU_RECENT_STEPS];

    /* Since the last step that was measured. */
    int frames_since;
    double time_since;
    double trusted; /* that step's time, if it was borne out; otherwise 0 */
} siftcu_pace;

void siftcu_pace_advance(siftcu_pace *pace, double time);

/* Sets the length of the step to the last frame. That of the one before is put in terms of the present usual step. */
void siftcu_pace_measure(siftcu_pace *pace, const siftcu_canvas *canvas, siftcu_frame_step steps[2]);

#endif
