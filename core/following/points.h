/* What the steps that follow chosen points work on. Pointers are to device memory.
 *
 * A point knows itself in three ways, and tries them in turn:
 *     anchor      the template of the frame in which it was chosen. It is never renewed, so it cannot drift
 *     appearance  what it has looked like lately, for things that turn and bend: see appearance.h
 *     landmark    the SIFT feature beside it, which is found anywhere in the picture: see landmark.h */
#ifndef SIFTCU_CORE_FOLLOWING_POINTS_H
#define SIFTCU_CORE_FOLLOWING_POINTS_H

#include "core/tracking/tracking.h"

/* For each sample of a patch, in the units of the frame's grey. */
typedef struct siftcu_appearance {
    float mean[SIFTCU_PATCH_SAMPLES], variance[SIFTCU_PATCH_SAMPLES];
    float du[SIFTCU_PATCH_SAMPLES], dv[SIFTCU_PATCH_SAMPLES]; /* the mean's gradient, per radius */
} siftcu_appearance;

typedef struct siftcu_landmark {
    bool exists;
    siftcu_affine patch;  /* the point's, from the feature, in its scales and along its angle */
    float rival_distance; /* from its descriptor to the nearest other in its own frame */
} siftcu_landmark;

typedef struct siftcu_point_state {
    siftcu_sighting sighting;
    siftcu_course course;
    siftcu_point step;   /* in the frame, when it was last seen */
    siftcu_point cruise; /* its velocity, smoothed: what it keeps while it is hidden */
    siftcu_landmark landmark;
    float contrast;  /* of its first patch */
    float clearance; /* in radii: the distance to the nearest patch like it, or infinity */
    float drift;     /* in square radii: what it may have gathered since its anchor last held */
    float error;     /* in pixels */
    float usual_residual;
    int observations;
    int probation; /* the frames for which it has yet to be followed, before it is believed to be back */
} siftcu_point_state;

/* A point in the list of them all, which is by id. All else that it has is in its slot. */
typedef struct siftcu_point_entry {
    siftcu_choice choice;
    int slot;
    int is_new; /* it starts in the next frame */
} siftcu_point_entry;

typedef struct siftcu_point_counts {
    int entries, slots; /* the latter up to the last that is in use */
} siftcu_point_counts;

typedef struct siftcu_points {
    siftcu_point_counts *counts;
    siftcu_point_entry *entries;
    siftcu_chosen_point *results; /* likewise */

    siftcu_point_state *states;
    siftcu_template *anchors;
    siftcu_appearance *appearances;
    uint8_t *descriptors;  /* of the landmarks */
    siftcu_match *matches; /* and theirs in this frame */
} siftcu_points;

typedef struct siftcu_points_job {
    siftcu_tracking_job tracked;
    siftcu_points points;
    siftcu_chosen_point *report; /* in pinned memory */
} siftcu_points_job;

/* The steps, which follow the landmarks' match with the frame: see core/parallel.h. */
#define SIFTCU_POINT_STEPS(WIDE, BLOCK) WIDE(siftcu_start_points) WIDE(siftcu_follow_points) WIDE(siftcu_report_points)

#endif
