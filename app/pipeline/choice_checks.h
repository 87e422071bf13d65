/* Holds the choices against the input's frames. A fault is named by its line or its region, and fails the job. */
#ifndef APP_PIPELINE_CHOICE_CHECKS_H
#define APP_PIPELINE_CHOICE_CHECKS_H

#include "app/pipeline/choices.h"
#include "app/pipeline/job.h"

/* Given the first frame that is read: nothing may be chosen before it, or outside it. A live input may drop frames, so
 * it is not checked yet. */
bool choices_check_first_frame(const choices *set, job *work, const video_frame *first);

/* Nothing may be chosen from `first` on, which the input has turned out not to reach. */
bool choices_require_none_after_end(const choices *set, job *work, int64_t first);

/* The same from `first` to `last`, which it has turned out to skip. */
bool choices_require_none_in_gap(const choices *set, job *work, int64_t first, int64_t last);

/* A frame in which something is chosen that a picture of this size would not hold, or -1. */
int64_t choices_find_frame_outside(const choices *set, const siftcu_image *picture);

/* The points chosen from `first` to `last` must be in the picture, and the regions must reach it. */
bool choices_require_inside(const choices *set, job *work, int64_t first, int64_t last, const siftcu_image *picture);

#endif
