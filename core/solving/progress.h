/* Telling the caller how far a solve has come. */
#ifndef SIFTCU_CORE_SOLVING_PROGRESS_H
#define SIFTCU_CORE_SOLVING_PROGRESS_H

#include "core/error.h"

/* A part of the work, which takes the whole from one share to another. */
typedef struct siftcu_task_progress {
    siftcu_progress *tell;
    void *user;
    double from, to;
} siftcu_task_progress;

/* Fails if the caller wants to stop. */
static inline siftcu_status siftcu_tell_progress(siftcu_task_progress progress, int done, int total, siftcu_error *err)
{
    if (progress.tell && !progress.tell(progress.user, progress.from + (progress.to - progress.from) * done / total))
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "the solve was stopped");
    return SIFTCU_OK;
}

#endif
