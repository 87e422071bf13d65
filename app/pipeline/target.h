#ifndef APP_PIPELINE_TARGET_H
#define APP_PIPELINE_TARGET_H

#include "app/pipeline/job.h"

/* Has the tracker look for those of the surfaces that are targets. A failure is the job's. */
bool target_load(job *work, siftcu_tracker *tracker, const surface_choices *surfaces);

#endif
