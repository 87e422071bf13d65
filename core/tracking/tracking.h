/* What the tracking steps work on, and their order. Pointers are to device memory.
 *
 * The reference is the last frame that was not lost. A frame is matched with it to find the camera's motion, each track
 * is then aligned with its own template, and new tracks start at features where the picture has none. Until a track has
 * been updated, its position is in the reference. */
#ifndef SIFTCU_CORE_TRACKING_TRACKING_H
#define SIFTCU_CORE_TRACKING_TRACKING_H

#include "core/destination.h"
#include "core/frame.h"
#include "core/geometry/fitting.h"

enum {
    SIFTCU_SLOTS_PER_POINT = 3, /* for its track, a dormant one, and a new one that must not wait for either */
    SIFTCU_PATCH_SAMPLES = 128, /* about one to each square sigma of a patch, and four to a lane */
    SIFTCU_AFFINE_PARAMETERS = 6,
    SIFTCU_PROXIMITY_PAIRS = 256, /* enough for a homography, and each searches all the features */
    SIFTCU_SPACING_GRIDS = 5,     /* each twice as coarse as the last, up to about twice the points' even spacing */
    SIFTCU_WORD_CANDIDATES = 8,   /* whose flags fill 64 bits */
};

/* A patch's radius, in the blur of the level that it is read from: a few blobs of that scale lie across it. */
#define SIFTCU_PATCH_SIGMAS 8.0f

/* An affine warp: point (u, v) of a patch lies at (x + ux u + vx v, y + uy u + vy v) in the image. */
typedef struct siftcu_affine {
    float x, y, ux, uy, vx, vy;
} siftcu_affine;

/* Where every patch is sampled: in the unit disc, from the centre outwards. */
typedef struct siftcu_sample_pattern {
    float u[SIFTCU_PATCH_SAMPLES], v[SIFTCU_PATCH_SAMPLES];
} siftcu_sample_pattern;

/* What a track is aligned to: see template.h. Fixed point halves the memory that each iteration reads. */
typedef struct siftcu_template {
    int16_t grey[SIFTCU_PATCH_SAMPLES]; /* of zero mean and unit length */
    int16_t update_weights[SIFTCU_AFFINE_PARAMETERS][SIFTCU_PATCH_SAMPLES];
    float weight_units[SIFTCU_AFFINE_PARAMETERS];
    float max_residual; /* beyond which its position is too uncertain */
} siftcu_template;

typedef struct siftcu_track {
    int64_t id;
    siftcu_affine warp;
    siftcu_point velocity;               /* in pixels a frame, beyond the camera's motion */
    float noise_residual, last_residual; /* the largest of its first frames, and that of its last observation */
    float scale_per_radius, response;    /* for its points' keypoints */
    int age;                             /* in frames */
    int observations;                    /* the frames in which it was measured */
    int misses;                          /* frames since the last of those, lost ones aside; it is dormant if any */
    int hidden_frames;                   /* the same since its last point, of which the budget may deprive it */
    int point_index;                     /* among the reference's points, or -1 */
    siftcu_point previous;               /* its position in the reference, once it has been updated */
    bool background, template_is_stale;
} siftcu_track;

/* Square cells over the image: see grid.h. */
typedef struct siftcu_grid {
    uint64_t *cells;
    int columns, rows;
    float cells_per_pixel;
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

/* The bits of a candidate's flags. Between these two, a feature that could start a track has the bit whose number is
 * its isolation: see budget.h. */
typedef enum siftcu_flag {
    SIFTCU_FLAG_OBSERVED = 0,
    SIFTCU_FLAG_ALIVE = SIFTCU_SPACING_GRIDS, /* observed, or dormant */
    SIFTCU_FLAG_COUNT,
} siftcu_flag;

typedef struct siftcu_tracking_state {
    int64_t next_id;
    uint64_t generation; /* counts frames, for the grids */
    bool has_reference, reference_is_blank;
    float reference_detail;
    int reference_pairs; /* that it had with the one before */
    int frames_back;     /* from the reference to this frame */
    int track_count;
    int current_order;
    siftcu_fit target;

    /* About the frame at hand. */
    bool is_next_reference; /* if not, it has no points, and the tracks stay as they are */
    siftcu_matrix motion;
    int carried_count; /* the tracks that go on into it, by `motion` */
    int kept;          /* of those, the ones that go on after it */
    int continued;     /* of those, the ones that have a point */
    int started;
    int first_ranks[SIFTCU_SPACING_GRIDS]; /* by isolation: how many features are more isolated */
    int stale_count;
} siftcu_tracking_state;

typedef struct siftcu_tracking {
    int width, height;
    float first_step; /* of the pyramid: the size of its finest pixels */
    int octave_count;
    float patch_radius; /* of a new track */
    int budget;         /* of points, and likewise of dormant tracks and of free slots for new tracks */
    siftcu_tracking_state *state;
    siftcu_sample_pattern *pattern;

    siftcu_registration reference, target;
    siftcu_fitting proximity; /* see proximity.h */
    int target_width, target_height;
    siftcu_grid pair_grid;                           /* of the matches with the reference */
    siftcu_grid spacing_grids[SIFTCU_SPACING_GRIDS]; /* of the candidates */

    /* A track stays in its slot. An order lists all the slots: the live tracks', oldest first, and then the free ones.
     * Each frame writes one order from the other. */
    siftcu_track *tracks;
    siftcu_template *templates;
    int *orders[2];
    int *stale_slots; /* those that need a new template, in no fixed order */

    /* The candidates for a frame's points are the carried tracks in their order, and then the frame's features. Of two
     * that compete, the lower index wins. */
    siftcu_point *positions;
    uint8_t *flags;                    /* sets of siftcu_flag */
    int *flag_sums[SIFTCU_FLAG_COUNT]; /* see flags.h */
} siftcu_tracking;

/* The argument of every step, for one frame. */
typedef struct siftcu_tracking_job {
    siftcu_tracking tracking;
    siftcu_frame frame;

    int *point_count;
    siftcu_track_point *points;
    float *point_errors;
    siftcu_keypoint *point_keypoints;      /* the same again, for describing */
    const siftcu_destination *destination; /* to which the points are copied at the end */
    siftcu_tracked_frame *report;
} siftcu_tracking_job;

/* The steps, in order: see core/parallel.h. The frame has been matched with the reference. */
#define SIFTCU_TRACKING_STEPS(WIDE, BLOCK)                                                                             \
    BLOCK(siftcu_pair_with_reference)                                                                                  \
    WIDE(siftcu_hypothesise_motion)                                                                                    \
    BLOCK(siftcu_estimate_motion)                                                                                      \
    WIDE(siftcu_follow_tracks)                                                                                         \
    WIDE(siftcu_flag_candidates)                                                                                       \
    BLOCK(siftcu_spend_budget)                                                                                         \
    WIDE(siftcu_publish_points)                                                                                        \
    WIDE(siftcu_make_reference)

/* These follow if there is a target, once the frame has been matched with that. */
#define SIFTCU_TARGET_STEPS(WIDE, BLOCK)                                                                               \
    BLOCK(siftcu_pair_with_target) WIDE(siftcu_hypothesise_target) BLOCK(siftcu_estimate_target)

#endif
