#include "app/commands/play/pacer.h"

#include <math.h>

#define MAX_INTERVAL 10.0 /* a longer gap between timestamps is a break in them, not a still picture */
#define MAX_LAG 0.25      /* time lost beyond this is given up, so that no fast-forward follows a stall */
#define MAX_UNDRAWN 0.1   /* so that the picture still moves while playback catches up */
#define SMOOTHING 0.1     /* averages the slack over about ten frames, so one slow frame does not count */
#define WARM_UP_FRAMES 4  /* the first few compile shaders and allocate, which says nothing of keeping up */

void pacer_schedule(pacer *pace, const video_frame *frame, double speed, double work, double now)
{
    const bool warm = pace->scheduled == WARM_UP_FRAMES;
    pace->scheduled += !warm;
    if (pace->duration == 0) {
        pace->due = now;
    } else {
        const double gap = frame->time - pace->time;
        const double interval = gap > 0 && gap <= MAX_INTERVAL ? gap / speed : pace->duration;
        pace->slack += SMOOTHING * (interval - work - pace->slack);
        /* Every frame is tracked. Where that alone is too slow, no dropping would keep up, so time slips instead. */
        pace->due = fmax(pace->due + interval, now - (warm && pace->slack > 0 ? MAX_LAG : 0));
    }
    pace->time = frame->time;
    pace->duration = frame->duration / speed;
}

bool pacer_admit(pacer *pace, double now)
{
    const bool next_is_due = now > pace->due + pace->duration;
    if (next_is_due && now - pace->last_drawn < MAX_UNDRAWN)
        return false;
    pace->last_drawn = now;
    return true;
}
