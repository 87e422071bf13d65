#ifndef APP_PIPELINE_TARGET_H
#define APP_PIPELINE_TARGET_H

#include "app/pipeline/job.h"

/* Has the tracker look for those of the surfaces that are targets. A failure is the job's. */
bool target_load(job *work, siftcu_tracker *tracker, const surface_choices *surfaces);

typedef struct target_region {
    int left, top, width, height;
} target_region;

/* What takes the place of surface 0. All zeros leaves that as it is. */
typedef struct target_choice {
    bool by_user;
    siftcu_image crop; /* the user's, in host memory; it has no pixels if that is nothing */
} target_choice;

/* Has a new tracker look for it. A failure is the job's. */
bool target_restore(const target_choice *choice, job *work, siftcu_tracker *tracker);

/* Has the tracker look for a region of a frame instead or, for NULL, for nothing. A failure changes nothing. */
bool target_choose(target_choice *choice, const job *work, siftcu_tracker *tracker, const siftcu_image *frame,
                   const target_region *region, siftcu_error *err);

void target_free(const target_choice *choice);

#endif
