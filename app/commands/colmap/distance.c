#include "app/commands/colmap/distance.h"

#include "app/cli/report.h"

#include <string.h>

void distance_start(distance_meter *meter, const siftcu_tracked_frame *frame)
{
    *meter = (distance_meter){.count = frame->count, .motion = SIFTCU_MOTION_CHAIN_START};
    memcpy(meter->points, frame->points, frame->count * sizeof *frame->points);
}

bool distance_measure(const distance_meter *meter, const pipeline_step *step, double *distance)
{
    const siftcu_tracked_frame earlier = {.count = meter->count, .points = meter->points};
    const siftcu_size size = {step->frame->width, step->frame->height};
    siftcu_baseline baseline;
    siftcu_error err;
    if (siftcu_measure_baseline(&earlier, step->tracked, meter->motion.to_current, size, &baseline, &err) != SIFTCU_OK)
        return report_error("%s", err.message);
    *distance = baseline.distance;
    return true;
}
