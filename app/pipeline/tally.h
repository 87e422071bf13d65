/* What a run of the tracker came to. Start from zeros. */
#ifndef APP_PIPELINE_TALLY_H
#define APP_PIPELINE_TALLY_H

#include "app/pipeline/choices.h"

/* In how many frames a chosen point or a surface was each of these. */
typedef struct choice_tally {
    int64_t id;
    int64_t seen, plain, chosen, seen_where_chosen;
} choice_tally;

typedef struct choice_tallies {
    choice_tally *items; /* by id */
    int count, capacity;
} choice_tallies;

typedef struct tally {
    int64_t frames, points, matches, cuts, lost, chosen_seen;
    choice_tallies chosen, surfaces;
} tally;

/* The frame must list all of the choices. Gives false without memory, which it does not report. */
bool tally_add(tally *sums, const choices *set, int64_t index, const siftcu_tracked_frame *tracked);

/* Notes the summary of at least one frame. */
void tally_print(const tally *sums, const choices *set, double seconds);

void tally_free(tally *sums);

#endif
