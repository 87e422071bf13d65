/* Telling the caller how far a solve has come. */
#ifndef SIFTCU_CORE_SOLVING_PROGRESS_H
#define SIFTCU_CORE_SOLVING_PROGRESS_H

#include "core/error.h"

#include <math.h>

typedef struct siftcu_progress_meter {
    siftcu_progress *tell; /* or NULL */
    void *user;
    double done; /* which never falls, though some work is done twice */
} siftcu_progress_meter;

/* A part of the work, which takes the whole from one share to another. */
typedef struct siftcu_task_progress {
    siftcu_progress_meter *meter;
    double from, to;
} siftcu_task_progress;

/* Fails if the caller wants to stop. */
static inline siftcu_status siftcu_tell_progress(siftcu_task_progress task, int done, int total, siftcu_error *err)
{
    siftcu_progress_meter *meter = task.meter;
    meter->done = fmax(meter->done, task.from + (task.to - task.from) * done / total);
    if (meter->tell && !meter->tell(meter->user, meter->done))
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "the solve was stopped");
    return SIFTCU_OK;
}

#endif
