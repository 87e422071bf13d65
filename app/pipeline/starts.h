/* Gives choices to a tracker, to start in the next frame submitted. A failure is the job's. */
#ifndef APP_PIPELINE_STARTS_H
#define APP_PIPELINE_STARTS_H

#include "app/pipeline/choices.h"
#include "app/pipeline/job.h"

/* Those of a later frame take the place of those with the same id. */
bool start_points(job *work, siftcu_tracker *tracker, const point_choice *points, int count);

bool start_region(job *work, siftcu_tracker *tracker, const surface_choice *region);

/* Those chosen in the frames from `first` to `last`. */
bool start_regions(job *work, siftcu_tracker *tracker, const choices *set, int64_t first, int64_t last);

/* The points and the regions of those frames, once they have been checked against the picture. */
bool start_choices(job *work, siftcu_tracker *tracker, const choices *set, int64_t first, int64_t last,
                   const siftcu_image *picture);

#endif
