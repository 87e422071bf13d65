/* Merges what the forward and the backward pass saw of the user's choices in a frame. */
#ifndef APP_PIPELINE_SIGHTINGS_H
#define APP_PIPELINE_SIGHTINGS_H

#include "app/pipeline/choices.h"

/* The arrays behind a frame's lists. Start from zeros. */
typedef struct sightings {
    siftcu_chosen_point *points;
    int point_capacity;
    siftcu_surface surfaces[SIFTCU_MAX_SURFACES];
} sightings;

void sightings_free(const sightings *lists);

/* It reports a failure. */
bool sightings_reserve(sightings *lists, int points);

/* Turns the forward pass's frame into one that lists all of the set, as HIDDEN where nothing is known. The backward
 * pass gives all before something's earliest choice, and after that only what it sees and the forward pass does not.
 * It reports a failure. */
bool sightings_merge(sightings *lists, const choices *set, int64_t index, const siftcu_tracked_frame *backward,
                     siftcu_tracked_frame *frame);

#endif
