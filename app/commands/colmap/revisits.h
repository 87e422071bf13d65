/* Finds the earlier views that look like a view: each of its coarsest features votes for the view of its nearest. */
#ifndef APP_COMMANDS_COLMAP_REVISITS_H
#define APP_COMMANDS_COLMAP_REVISITS_H

#include "app/commands/colmap/view_features.h"

#define REVISIT_VOTERS 512 /* enough that a revisit gets several votes, at a small share of the cost of matching */

typedef struct revisit_index {
    siftcu_context *context;
    siftcu_matcher *matcher;
    int most;          /* features of a view: fewer among many views, so that a search takes no longer */
    int count;         /* of the views added */
    void *descriptors; /* each view's coarsest in turn, in device memory */
    int *starts;       /* where each view's begin, and where the last one's end */
    int *owners;       /* the view of each */
    int voter_count;
    uint8_t voters[REVISIT_VOTERS][SIFTCU_DESCRIPTOR_BYTES]; /* of the view last added */
} revisit_index;

/* Makes room for so many views. Failures are reported. Free the index whether or not this succeeds. */
bool revisit_index_init(revisit_index *index, siftcu_context *context, int views);
void revisit_index_free(revisit_index *index);

bool revisit_index_add(revisit_index *index, const view_features *features);

/* Adds the votes of the view last added to votes[0] to votes[candidates - 1]. */
bool revisit_index_vote(revisit_index *index, int candidates, int *votes);

#endif
