/* Decides when each frame is due, and which to leave undrawn in order to keep up. Times are seconds on the caller's
 * clock. A pacer starts as all zeros. */
#ifndef APP_COMMANDS_PLAY_PACER_H
#define APP_COMMANDS_PLAY_PACER_H

#include "video/frame.h"

typedef struct pacer {
    double due;            /* of the latest frame */
    double time, duration; /* the latest frame's own time, and how long it lasts here; 0 before the first */
    double slack;          /* how much of a frame's interval has lately been left after tracking */
    double last_drawn;
    int scheduled; /* frames of this input, counted only while it warms up */
} pacer;

/* Sets `due` for the next frame, which took `work` seconds to obtain. */
void pacer_schedule(pacer *pace, const video_frame *frame, double speed, double work, double now);

/* Whether to draw the frame scheduled; if so, it counts as drawn. */
bool pacer_admit(pacer *pace, double now);

#endif
