/* What the tracker's steps work on, and their order. Pointers are to device memory.
 *
 * The *reference* is the last frame that was not lost. Tracks' positions are in it until they have been followed. */
#ifndef SIFTCU_CORE_TRACKING_TRACKING_H
#define SIFTCU_CORE_TRACKING_TRACKING_H

#include "core/delivery.h"
#include "core/frame.h"
#include "core/geometry/fitting.h"

enum {
    SIFTCU_SEATS_PER_POINT = 3,
    SIFTCU_SPOTS = 128,      /* samples in a track's patch */
    SIFTCU_WARP_TERMS = 6,   /* of an affine map */
    SIFTCU_LOOKALIKES = 256, /* pairs: see lookalikes.h */
    SIFTCU_TIERS = 5,        /* grids, each twice as coarse as the last, that spread new tracks */
};

#define SIFTCU_PATCH_SIGMAS 8.0f /* a patch's radius, in the blur of the level that it is read from */

/* Spot (u, v) of a patch lies at (x + ux u + vx v, y + uy u + vy v) in the image. */
typedef struct siftcu_warp {
    float x, y, ux, uy, vx, vy;
} siftcu_warp;

/* Where a patch is sampled: in the unit disc, from the centre outwards. */
typedef struct siftcu_spots {
    float u[SIFTCU_SPOTS], v[SIFTCU_SPOTS];
} siftcu_spots;

/* The patch that a track is aligned to, in fixed point: see alignment.h. */
typedef struct siftcu_anchor {
    int16_t grey[SIFTCU_SPOTS]; /* less its mean, and of length SIFTCU_ANCHOR_ONE */
    int16_t pulls[SIFTCU_WARP_TERMS][SIFTCU_SPOTS];
    float pull_units[SIFTCU_WARP_TERMS];
    float tolerance; /* the mismatch at which its position is no longer sure */
} siftcu_anchor;

typedef struct siftcu_track {
    int64_t id;
    siftcu_warp warp;
    float own_dx, own_dy;                /* its motion in a frame, beyond the camera's */
    float early_mismatch, last_mismatch; /* in its first frames, which is noise, and when last seen */
    float scale_per_radius, response;
    int age, sightings;
    int unseen;      /* frames since it was last measured, lost ones aside */
    int point_index; /* among the reference's points, or -1 */
    float previous_x, previous_y;
    bool background, anchor_worn;
} siftcu_track;

/* Square cells over the image, each held by the first in line of those who claim it: see grid.h. */
typedef struct siftcu_grid {
    uint64_t *claims;
    int columns, rows;
    float per_pixel; /* one over the side of a cell */
} siftcu_grid;

/* Features to match a frame's against, and the model fitted to the matches. */
typedef struct siftcu_registration {
    int capacity; /* also the most of a frame's features that are matched */
    int *count;
    siftcu_keypoint *keypoints;
    uint8_t *descriptors;
    siftcu_match *matches; /* for each of the frame's features */
    siftcu_fitting fitting;
} siftcu_registration;

/* Bits that say what becomes of a place. A feature that could start a track has the bit of its tier, from 1. */
typedef enum siftcu_mark {
    SIFTCU_MARK_SEEN = 0,
    SIFTCU_MARK_ALIVE = SIFTCU_TIERS, /* seen, or asleep */
    SIFTCU_MARKS,
} siftcu_mark;

typedef struct siftcu_tracking_state {
    int64_t next_id;
    uint64_t generation; /* counts frames */
    bool has_reference, reference_is_blank;
    float reference_detail;
    int reference_pairs; /* that it had with the one before */
    int frames_back;     /* from the reference to this frame */
    int track_count;
    int line; /* which of the two is current */
    siftcu_fit target;

    /* About the frame at hand. */
    bool is_next_reference; /* it is the next reference */
    siftcu_matrix motion;
    int carried_count; /* the tracks that go on into it, by `motion` */
    int continued, started, kept;
    int tier_starts[SIFTCU_TIERS]; /* the number of the first new track from each */
    int anchor_jobs;
} siftcu_tracking_state;

typedef struct siftcu_tracking {
    int width, height;
    float first_step;
    int octave_count;
    float patch_radius; /* of a new track */
    int budget;         /* of points, and likewise of sleepers and of free seats for new tracks */
    siftcu_tracking_state *state;
    siftcu_spots *spots;

    siftcu_registration reference, target;
    siftcu_fitting lookalikes;
    int target_width, target_height;
    siftcu_grid pair_grid, tiers[SIFTCU_TIERS];

    /* Tracks stay in their seats. A line is all the seats in some order: the live tracks', oldest first, then the
     * free ones. Each frame makes a new line from the last. */
    siftcu_track *tracks;
    siftcu_anchor *anchors;
    int *lines[2];

    /* By place: the line's tracks, and then the frame's features. */
    siftcu_point *positions;
    uint8_t *marks;             /* sets of siftcu_mark, read eight to a word */
    int *tallies[SIFTCU_MARKS]; /* by word: the marks before it */

    int *anchor_jobs; /* the seats that need a new anchor, in no fixed order */
} siftcu_tracking;

/* One frame's turn with the tracks. */
typedef struct siftcu_tracking_job {
    siftcu_tracking tracking;
    siftcu_frame frame;

    int *point_count;
    siftcu_track_point *points;
    siftcu_keypoint *point_keypoints; /* the same again, for describing */
    const siftcu_delivery *delivery;  /* to which the points are copied at the end */
    siftcu_tracked_frame *report;
} siftcu_tracking_job;

/* The steps, in order: see core/parallel.h. The frame has been matched with the reference. */
#define SIFTCU_TRACKING_STEPS(WIDE, BLOCK)                                                                             \
    BLOCK(siftcu_pair_with_reference)                                                                                  \
    WIDE(siftcu_hypothesise_motion)                                                                                    \
    BLOCK(siftcu_settle_motion)                                                                                        \
    WIDE(siftcu_follow_tracks)                                                                                         \
    WIDE(siftcu_decide_fates)                                                                                          \
    BLOCK(siftcu_spend_budget)                                                                                         \
    WIDE(siftcu_publish_points)                                                                                        \
    WIDE(siftcu_end_turn)

/* These follow if there is a target, once the frame has been matched with that. */
#define SIFTCU_TARGET_STEPS(WIDE, BLOCK)                                                                               \
    BLOCK(siftcu_pair_with_target) WIDE(siftcu_hypothesise_target) BLOCK(siftcu_settle_target)

#endif
