/* What the steps that follow surfaces work on. Pointers are to device memory.
 *
 * A surface is a quadrilateral in the picture that it was learnt from, and a pose is the homography from there to a
 * frame. Tiles of several sizes cover it, and always try their first templates first, so that it does not drift. In
 * each frame a few poses are proposed, each is fitted to the tiles that are found near it, and the one that most of
 * them bear out is taken. */
#ifndef SIFTCU_CORE_FOLLOWING_SURFACES_H
#define SIFTCU_CORE_FOLLOWING_SURFACES_H

#include "core/tracking/tracking.h"

enum {
    SIFTCU_MAX_TILES = 512,
    SIFTCU_POSE_PARAMETERS = 8,
    SIFTCU_SURFACE_FEATURES = 8192, /* the most that are matched, of it and of a frame */
    SIFTCU_SURFACE_SAMPLES = 2048,  /* of RANSAC: enough when a fifth of the matches are on the surface */
};

/* The poses that are proposed, the likeliest first. */
enum {
    SIFTCU_CARRIED_POSE,  /* by the camera's motion, and its own beyond that */
    SIFTCU_REPEATED_POSE, /* by its last step in the frame */
    SIFTCU_MATCHED_POSE,  /* by its SIFT matches */
    SIFTCU_POSES,
};

typedef struct siftcu_tile {
    float x, y, radius;     /* a disc of the first picture */
    bool is_on_rim;         /* half of it is not the surface's */
    bool shows_own_texture; /* rather than the rim, or only the rim's blur */
    float contrast;         /* 0 if it is of no use */
    siftcu_template anchor; /* as it was learnt */

    /* No real surface is quite flat, and no lens quite straight. These last for a shot. */
    siftcu_point relief; /* in the first picture: how far from its place it has lately been seen */
    bool is_renewed;
    siftcu_template renewed; /* for where the anchor no longer holds */
} siftcu_tile;

typedef struct siftcu_tile_sighting {
    bool is_in_view, found;
    bool is_anchored, is_inlier;
    siftcu_point position; /* in the frame */
    float residual;
} siftcu_tile_sighting;

typedef struct siftcu_pose {
    bool is_alive;        /* if not, the rest means nothing */
    siftcu_mat3 proposed; /* which the fit keeps to, where the tiles leave it free */
    float looseness;      /* the standard deviation of its shape, as a share of its size */
    siftcu_mat3 fitted;
    float parameters[SIFTCU_POSE_PARAMETERS]; /* that lead from the one to the other: see pose_fit.h */
    siftcu_tile_sighting tiles[SIFTCU_MAX_TILES];
    int tiles_in_view, inliers;
    float support;     /* the share of what is in view that bears it out */
    float error;       /* the inliers' root mean square, in pixels */
    float uncertainty; /* the standard deviation of its least certain corner, as a share of its diagonal */
} siftcu_pose;

/* The host fills a new one, and clears the rest. */
typedef struct siftcu_surface_state {
    int64_t id;
    bool is_target, is_learnt;
    siftcu_point corners[4], centre;
    float width, height; /* the means of opposite sides */
    float handedness;    /* 1 if the corners go clockwise, and otherwise -1 */

    siftcu_sighting sighting;
    bool has_place; /* it has been seen in this shot; if not, the next five mean nothing */
    siftcu_mat3 pose;
    siftcu_mat3 own_step, whole_step; /* homographies of the frame: beyond the camera's motion, and with it */
    float speed;                      /* in pixels, of its own step */
    float slack;                      /* in pixels: how far it may be from where it is expected */
    float liveliness;                 /* a running mean of how far its shape departs from what was proposed */
    int tile_count;
    int chosen_pose; /* in the frame at hand, if it is seen */
} siftcu_surface_state;

typedef struct siftcu_surface_data {
    siftcu_surface_state *state;
    siftcu_tile *tiles;
    siftcu_pose *poses;
    siftcu_registration registration;
} siftcu_surface_data;

typedef struct siftcu_surfaces_job {
    siftcu_frame frame;
    siftcu_patch_source source;
    const siftcu_tracking_state *camera; /* NULL for a target's picture */
    int count;
    const siftcu_surface_data *surfaces[SIFTCU_MAX_SURFACES]; /* by id */
    siftcu_surface *report;                                   /* in pinned memory */
} siftcu_surfaces_job;

/* The steps, in order: see core/parallel.h. Only the first list runs on a target's picture. Each surface is matched
 * with the frame after it. The third is repeated, so that tiles are sought again from a better pose. */
#define SIFTCU_LEARNING_STEPS(WIDE, BLOCK) BLOCK(siftcu_learn_features) WIDE(siftcu_learn_tiles)
#define SIFTCU_GUESSING_STEPS(WIDE, BLOCK)                                                                             \
    BLOCK(siftcu_pair_with_surfaces) WIDE(siftcu_hypothesise_poses) BLOCK(siftcu_propose_poses)
#define SIFTCU_FITTING_STEPS(WIDE, BLOCK) WIDE(siftcu_seek_tiles) BLOCK(siftcu_fit_poses)
#define SIFTCU_CONCLUDING_STEPS(WIDE, BLOCK) WIDE(siftcu_report_surfaces) WIDE(siftcu_adapt_tiles)

#endif
