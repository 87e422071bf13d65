/* Finds the earlier views that look like a view: each of its coarsest features votes for the view of its nearest. */
#ifndef APP_COLMAP_REVISITS_H
#define APP_COLMAP_REVISITS_H

#include "app/colmap/views.h"

typedef struct revisit_index {
    siftcu_context *context;
    siftcu_matcher *matcher;
    void *descriptors; /* each view's coarsest in turn, in device memory */
    int *starts;       /* where each view's begin, and where the last one's end */
    int *owners;       /* the view of each */
} revisit_index;

/* Failures are reported. Free the index whether or not this succeeds. */
bool revisit_index_build(revisit_index *index, siftcu_context *context, const view_list *list);
void revisit_index_free(revisit_index *index);

/* Adds the votes of view `voter` to votes[0] to votes[candidates - 1]. */
bool revisit_index_vote(revisit_index *index, int voter, int candidates, int *votes);

#endif
