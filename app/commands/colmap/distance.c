#include "app/commands/colmap/distance.h"

#include "app/cli/report.h"

#include <math.h>
#include <string.h>

/* Each of these makes a distance of 1. The first two are shares of the frame's longer side. */
#define PARALLAX 0.012 /* enough to triangulate from, with SIFT's error of about a thousandth of that side */
#define SHIFT 0.1      /* over flat ground there is no parallax to see, and a point should be in many keyframes */
#define LOSS 0.6       /* the share of the tracks that have ended, past which too little would match */

#define MIN_TRACKS 8 /* fewer tell nothing */

void distance_start(distance_meter *meter, const siftcu_tracked_frame *frame)
{
    *meter = (distance_meter){.count = frame->count, .motion = SIFTCU_MOTION_CHAIN_START};
    memcpy(meter->points, frame->points, frame->count * sizeof *frame->points);
}

static double distance_of(siftcu_baseline baseline, double side)
{
    if (baseline.tracks < MIN_TRACKS)
        return INFINITY;
    const double by_shift = baseline.shift / side / SHIFT;
    if (baseline.stationary) /* then tracks end because of what passes before the camera */
        return by_shift;
    const double loss = (double)baseline.ended / (baseline.ended + baseline.tracks);
    return fmax(fmax(baseline.parallax / side / PARALLAX, by_shift), loss / LOSS);
}

bool distance_measure(const distance_meter *meter, const pipeline_step *step, double *distance)
{
    const siftcu_tracked_frame earlier = {.count = meter->count, .points = meter->points};
    const siftcu_size size = {step->frame->width, step->frame->height};
    siftcu_baseline baseline;
    siftcu_error err;
    if (siftcu_measure_baseline(&earlier, step->tracked, meter->motion.to_current, size, &baseline, &err) != SIFTCU_OK)
        return report_error("%s", err.message);
    *distance = distance_of(baseline, fmax(size.width, size.height));
    return true;
}
