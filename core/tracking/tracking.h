/* What the tracking steps work on, and their order. Pointers are to device memory.
 *
 * The reference is the last frame that had points. Each track is sought in the new frame by its own template, and only
 * then is the camera's motion fitted, to the tracks. Until a track has been updated, its position is in the reference.
 */
#ifndef SIFTCU_CORE_TRACKING_TRACKING_H
#define SIFTCU_CORE_TRACKING_TRACKING_H

#include "core/destination.h"
#include "core/frame.h"
#include "core/geometry/fitting.h"

enum {
    SIFTCU_PATCH_SAMPLES = 128, /* about one to each square sigma of a patch, and four to a lane */
    SIFTCU_AFFINE_PARAMETERS = 6,
    SIFTCU_APPEARANCE_MODES = 5, /* see template.h */
    SIFTCU_SPACING_GRIDS = 5,    /* each coarser than the last, up to a little over the points' even spacing */
    SIFTCU_WORD_CANDIDATES = 8,  /* whose classes fill 64 bits */
    SIFTCU_NO_ID = -1,           /* of a track on trial */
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

/* A picture's pyramid, as patches are read from it. */
typedef struct siftcu_patch_source {
    const void *levels; /* for the back end's siftcu_sampler_for() */
    const siftcu_sample_pattern *pattern;
    int width, height;
    float first_step; /* the size of its finest pixels */
    int octave_count;
} siftcu_patch_source;

/* What a track is aligned to: see template.h. Fixed point halves the memory that each iteration reads. */
typedef struct siftcu_template {
    int16_t grey[SIFTCU_PATCH_SAMPLES]; /* of zero mean and unit length */
    int16_t first_grey[SIFTCU_PATCH_SAMPLES];
    int16_t modes[SIFTCU_APPEARANCE_MODES][SIFTCU_PATCH_SAMPLES];
    int16_t update_weights[SIFTCU_AFFINE_PARAMETERS][SIFTCU_PATCH_SAMPLES];
    float weight_units[SIFTCU_AFFINE_PARAMETERS];
    float information[3]; /* of the position, were the shape known: uu, uv and vv */
    float variance;       /* of the position in its least certain direction, in square radii, for a residual of 1 */
    float max_residual;   /* beyond which the patch is another one, or its position too uncertain */
} siftcu_template;

typedef struct siftcu_alignment {
    bool found; /* if not, `warp` is where the patch was expected, and the rest means nothing */
    siftcu_affine warp;
    float residual;  /* the share of the patch's variance that the template does not explain */
    float looseness; /* in radii: the largest shift that such a residual could have caused */
} siftcu_alignment;

/* How a patch moves, and how that compares with the camera: see course.h. */
typedef struct siftcu_course {
    siftcu_affine warp;
    siftcu_point velocity;  /* in pixels a frame, beyond the camera's motion */
    siftcu_point departure; /* from the still scene, in tolerances */
    float restlessness;     /* the longest departure of the last few frames */
    int standing;           /* the frames for which it has been background: 0 if it is new, and -1 if it is not */
    float slack;            /* in pixels: how far off its prediction may have drifted while it was dormant */
    int misses;             /* frames since it was measured, lost ones aside; it is dormant if any */
    bool is_overlay;        /* it stays put in the frame while the scene moves */
} siftcu_course;

typedef struct siftcu_track {
    int64_t id;
    siftcu_course course;
    siftcu_point previous;            /* its position in the reference, once it has been updated */
    float looseness, usual_looseness; /* of its last alignment, and a running mean */
    float slippage;                   /* the sum of that over its recent renewals: see drift.h */
    float drift;                      /* the sum of its square over all of them */
    float scale_per_radius, response; /* for its points' keypoints */
    int age, trial_frames;            /* since it began, and of those the ones before its first point */
    int observations;                 /* the frames in which it was measured */
    int point_index;                  /* among the reference's points, or -1 */
    bool is_pioneer;                  /* it got its first point in an empty part of the picture */
    bool template_is_stale;
} siftcu_track;

/* The track that speaks for a cell: see witnesses.h. */
typedef struct siftcu_witness {
    int age;        /* as of the reference, or -1 if there is none */
    bool has_moved; /* in the frame */
} siftcu_witness;

/* What some of them say. */
typedef struct siftcu_testimony {
    int cells;      /* that have one of the age that was asked for */
    int moving;     /* those of them whose witness has not stayed put in the frame */
    int oldest_age; /* as of the reference */
} siftcu_testimony;

/* A large patch that watches its part of the scene: see probes.h. */
typedef struct siftcu_probe {
    siftcu_course course;
    siftcu_template templ;
    int age;                          /* in frames since it was placed */
    float travel;                     /* in pixels since then */
    siftcu_testimony first_witnesses; /* at its home then */
    bool had_contrast;

    /* About the frame at hand. */
    siftcu_alignment alignment;
    bool sees_contrast; /* at its home */
    bool is_due;        /* to be placed again */
} siftcu_probe;

/* Square cells over the image: see grid.h. */
typedef struct siftcu_grid {
    uint64_t *cells;
    uint64_t *generation; /* counts frames */
    int columns, rows;
    float cells_per_pixel;
} siftcu_grid;

SIFTCU_MATH int siftcu_count_cells(const siftcu_grid *grid)
{
    return grid->columns * grid->rows;
}

/* Features to match a frame's against, and the model fitted to the matches. */
typedef struct siftcu_registration {
    int capacity; /* also the most of a frame's features that are matched */
    int *count;
    siftcu_keypoint *keypoints;
    uint8_t *descriptors;
    siftcu_match *matches; /* for each of the frame's features */
    siftcu_fitting fitting;
} siftcu_registration;

/* What a candidate has to show for a place in the budget: see budget.h. */
typedef enum siftcu_class {
    SIFTCU_SPACED,  /* a track that was observed, and has its part of the picture to itself */
    SIFTCU_CROWDED, /* any other that was observed */
    SIFTCU_DORMANT,
    SIFTCU_FIRST_UNNAMED,                     /* from here on, they have had no point yet */
    SIFTCU_LONE_TRIAL = SIFTCU_FIRST_UNNAMED, /* proven, and in an empty part */
    SIFTCU_FIRM_TRIAL,
    SIFTCU_CROWDED_TRIAL, /* fair or better, but beside another track */
    SIFTCU_FAIR_TRIAL,
    SIFTCU_POOR_TRIAL,
    SIFTCU_FAILED_TRIAL,
    SIFTCU_FIRST_FEATURE, /* features, the most isolated first */
    SIFTCU_CLASSES = SIFTCU_FIRST_FEATURE + SIFTCU_SPACING_GRIDS - 1,
    SIFTCU_NO_CLASS = SIFTCU_CLASSES, /* a track that ends, or a feature that cannot start one */
} siftcu_class;

/* How many of each class, counted from its first candidate. */
typedef struct siftcu_quotas {
    int shown[SIFTCU_CLASSES]; /* get a point */
    int kept[SIFTCU_CLASSES];  /* go on after the frame, those included */
} siftcu_quotas;

/* What a frame shows: see survey.h. */
typedef struct siftcu_survey {
    float cells;          /* of the reference's scene, that should be in view */
    float held, moving;   /* the shares of those that are still there, and that have also moved in the frame */
    int witnesses;        /* the cells that have one */
    int veterans;         /* of those, the ones that have been there for long */
    float step, slippage; /* the witnesses' means, in pixels */
    int contrast, bold;   /* the probes that see some, and that see much */
    float detail;         /* the energy of the fine features */
    float typical_scale;  /* of the features, which is large in a soft picture */
} siftcu_survey;

typedef struct siftcu_parallax {
    bool found;
    siftcu_hypothesis fundamental; /* the matrix from the reference to this frame */
} siftcu_parallax;

typedef struct siftcu_tracking_state {
    int64_t next_id;
    siftcu_survey survey;    /* of the reference, and then of this frame if it is the next */
    bool is_doubtful;        /* the reference may be only noise, since no better frame came */
    int veteran_age;         /* the least, in frames */
    float expected_veterans; /* see verdict.h */
    int frames_back;         /* from the reference to this frame, or 0 if there is none */
    int track_count;
    int current_order;
    float demand;         /* a running mean of the tracks that get their first point in a frame */
    siftcu_matrix motion; /* the camera's, to the reference and then to this frame */

    /* About the frame at hand. */
    siftcu_parallax parallax;
    bool is_measured;       /* if not, `motion` is none, and `parallax` means nothing */
    bool is_next_reference; /* if not, it has no points, and the tracks stay as they are */
    bool starts_afresh;     /* no track or probe goes on into it */
    int carried_count;      /* the tracks that do */
    siftcu_quotas quotas;
    int continued; /* the points of tracks that have had one before */
    int named;     /* the other points */
    int stale_count;
} siftcu_tracking_state;

typedef struct siftcu_tracking {
    int width, height;
    float first_step; /* of the pyramid: the size of its finest pixels */
    int octave_count;
    float patch_radius; /* the least, of a new track */
    int budget;         /* of points, and likewise of dormant tracks */
    int max_trials;
    int slot_count;
    siftcu_tracking_state *state;
    siftcu_sample_pattern *pattern;
    uint64_t *generation; /* of all the grids but the matches', which runs ahead */

    siftcu_registration reference;
    siftcu_grid pair_grid;                           /* of the matches with the reference */
    siftcu_grid spacing_grids[SIFTCU_SPACING_GRIDS]; /* of the candidates */
    siftcu_grid witness_grid;                        /* of the tracks that speak for the picture's parts */
    siftcu_witness *witnesses;                       /* for each of its cells */
    siftcu_fitting camera, parallax;

    siftcu_probe *probes;
    float *contrasts; /* at their homes, as the guide's steps find them, ahead of the others */
    int probe_columns, probe_rows;
    float probe_radius;

    /* A track stays in its slot. An order lists all the slots: those of the tracks that have ids, by id, those of the
     * tracks on trial, and then the free ones. Each frame writes one order from the other. */
    siftcu_track *tracks;
    siftcu_template *templates;
    int *orders[2];
    int *stale_slots;             /* those that need a new template, in no fixed order */
    siftcu_alignment *alignments; /* in the frame at hand, by the tracks' order */

    /* The candidates for a frame's points are the carried tracks in their order, and then the frame's features. Of two
     * that compete, the lower index wins. */
    siftcu_point *positions;
    uint8_t *classes;                /* siftcu_class */
    int *class_sums[SIFTCU_CLASSES]; /* see ranks.h */
} siftcu_tracking;

SIFTCU_MATH int siftcu_count_probes(const siftcu_tracking *tracking)
{
    return tracking->probe_columns * tracking->probe_rows;
}

/* The argument of every step, for one frame. */
typedef struct siftcu_tracking_job {
    siftcu_tracking tracking;
    siftcu_frame frame;
    siftcu_patch_source source;

    int *point_count;
    siftcu_track_point *points;
    float *point_errors;
    siftcu_keypoint *point_keypoints;      /* the same again, for describing */
    const siftcu_destination *destination; /* to which the points are copied at the end */
    siftcu_tracked_frame *report;
    siftcu_tracking_state *final_state; /* a copy for later stages, which the next frame leaves alone */
} siftcu_tracking_job;

/* The steps, in order: see core/parallel.h. The first need nothing of the last frame but the reference's features, with
 * which this one has been matched. They touch nothing of the third list's, so the two may run at once. */
#define SIFTCU_GUIDE_STEPS(WIDE, BLOCK) BLOCK(siftcu_pair_with_reference) WIDE(siftcu_prepare_search)

#define SIFTCU_MEASURING_STEPS(WIDE, BLOCK)                                                                            \
    WIDE(siftcu_follow_patches)                                                                                        \
    BLOCK(siftcu_judge_frame)                                                                                          \
    WIDE(siftcu_hypothesise_camera)

#define SIFTCU_UPDATING_STEPS(WIDE, BLOCK)                                                                             \
    BLOCK(siftcu_estimate_camera)                                                                                      \
    WIDE(siftcu_update_tracks)                                                                                         \
    WIDE(siftcu_classify_candidates)                                                                                   \
    BLOCK(siftcu_spend_budget)                                                                                         \
    WIDE(siftcu_publish_points)                                                                                        \
    WIDE(siftcu_make_templates)

#endif
