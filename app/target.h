#ifndef APP_TARGET_H
#define APP_TARGET_H

#include "app/job.h"

/* Has the tracker look for the picture that --target names, if it names one. A failure is the job's. */
bool target_load(job *work, siftcu_tracker *tracker);

#endif
