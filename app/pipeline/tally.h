/* What a run of the tracker came to. */
#ifndef APP_PIPELINE_TALLY_H
#define APP_PIPELINE_TALLY_H

#include "siftcu.h"

typedef struct tally {
    int64_t frames, points, matches, cuts, lost, with_target;
} tally;

void tally_add(tally *sums, const siftcu_tracked_frame *tracked);

/* Notes the summary of at least one frame. */
void tally_print(const tally *sums, double seconds, bool seeks_target);

#endif
