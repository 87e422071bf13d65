/* What the steps that follow chosen points work on. Pointers are to device memory.
 *
 * A point knows itself in three ways, and tries them in turn:
 *     anchor      the template of the frame in which it was chosen. It is never renewed, so it cannot drift
 *     appearance  what it has looked like lately, for things that turn and bend: see appearance.h
 *     landmark    the SIFT feature beside it, which is found anywhere in the picture: see landmark.h */
#ifndef SIFTCU_CORE_FOLLOWING_POINTS_H
#define SIFTCU_CORE_FOLLOWING_POINTS_H

#include "core/tracking/tracking.h"

enum { SIFTCU_LANDMARK_FEATURES = 8192 }; /* a frame's best, among which landmarks are chosen and sought */

/* For each sample of a patch, in the units of the frame's grey. */
typedef struct siftcu_appearance {
    float mean[SIFTCU_PATCH_SAMPLES], variance[SIFTCU_PATCH_SAMPLES];
    float du[SIFTCU_PATCH_SAMPLES], dv[SIFTCU_PATCH_SAMPLES]; /* the mean's gradient, per radius */
} siftcu_appearance;

typedef struct siftcu_landmark {
    bool exists;
    siftcu_affine patch;  /* the point's, from the feature, in its scales and along its angle */
    siftcu_point offset;  /* likewise, in pixels of its first frame */
    float rival_distance; /* from its descriptor to the nearest other in that frame */
} siftcu_landmark;

typedef struct siftcu_point_state {
    siftcu_sighting sighting;
    siftcu_course course; /* of its appearance's patch */
    int observations;

    /* As of its first frame. */
    siftcu_landmark landmark;
    float contrast;
    float clearance;    /* in radii: the distance to the nearest patch like it, or infinity */
    bool has_twin;      /* there is one, near or far, or one has been seen since */
    float anchor_share; /* of the patch's radius */
    bool has_anchor;    /* which waits until the patch is clear of the border */

    /* How it moves. All but the step are beyond the camera's motion. */
    siftcu_point step;    /* in the frame */
    siftcu_point cruise;  /* its velocity, smoothed: what it keeps while it is hidden */
    float unsteadiness;   /* in square pixels: a running mean of how far its velocity departs from that */
    float spin;           /* in radians a frame */
    siftcu_point coasted; /* how far it has been extrapolated since it was seen */
    float range;          /* in pixels: how far it could have gone since, in any direction */

    bool is_sure;       /* its anchor held surely when it was last seen */
    float usual_misfit; /* of its appearance */
    float drift;        /* in square radii: what it may have gathered since its anchor last held */
    float error;        /* in pixels */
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

/* Landmarks are matched in every frame while there are so many, and beyond that less often in proportion. */
enum { SIFTCU_LANDMARKS_PER_FRAME = 2560 };

/* The work of a frame. A point that may have to be searched for takes ten times as long as another, so those go first,
 * and each warp takes the next when it is free. */
typedef struct siftcu_point_schedule {
    int slow, quick, taken; /* the first two are counted from the agenda's ends */
    int matched;            /* the slots whose landmarks are matched with the frame */
    int frames_unmatched;
} siftcu_point_schedule;

typedef struct siftcu_points {
    siftcu_point_counts *counts;
    siftcu_point_entry *entries;
    siftcu_chosen_point *results; /* likewise */

    siftcu_point_schedule *schedule;
    int *agenda; /* of slots */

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

/* The steps, in order: see core/parallel.h. The landmarks are matched with the frame after the first list. The next
 * frame's points are followed while the last crosses the bus. */
#define SIFTCU_PLANNING_STEPS(WIDE, BLOCK) WIDE(siftcu_plan_points)
#define SIFTCU_POINT_STEPS(WIDE, BLOCK) WIDE(siftcu_follow_points) WIDE(siftcu_start_points)
#define SIFTCU_POINT_RESULT_STEPS(WIDE, BLOCK) WIDE(siftcu_conclude_points)
#define SIFTCU_POINT_REPORT_STEPS(WIDE, BLOCK) WIDE(siftcu_report_points)

#endif
