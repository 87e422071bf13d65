/* Holds the choices against the input's frames. A fault is named by its line or its region, and fails the job. */
#ifndef APP_PIPELINE_CHOICE_CHECKS_H
#define APP_PIPELINE_CHOICE_CHECKS_H

#include "app/pipeline/choices.h"
#include "app/pipeline/job.h"

/* Nothing may be chosen before the first frame that is read. */
bool choices_require_none_before(const choices *set, job *work, int64_t first);

/* The same from `first` on, which the input has turned out not to reach. */
bool choices_require_none_after_end(const choices *set, job *work, int64_t first);

/* The same from `first` to `last`, which it has turned out to skip. */
bool choices_require_none_in_gap(const choices *set, job *work, int64_t first, int64_t last);

/* The first point chosen from `first` to `last` that a picture of this size would not hold, or NULL. */
const point_choice *choices_find_outside(const choices *set, int64_t first, int64_t last, const siftcu_image *picture);

bool choices_require_inside(const choices *set, job *work, int64_t first, int64_t last, const siftcu_image *picture);

#endif
