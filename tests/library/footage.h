/* Tracked frames with no pictures behind them: a known scene, seen through a known lens along a known path. The
 * projection is written apart from the library's. The world's z is up, and all lasts until the test's end. */
#ifndef SIFTCU_TESTS_FOOTAGE_H
#define SIFTCU_TESTS_FOOTAGE_H

#include "core/geometry/rigid.h"
#include "core/maths.h"
#include "tests/library/harness.h"
#include "tests/support/scratch.h"

#define DEGREE (M_PI / 180)

/* With no turn it looks along y. It pans to the left and tilts upwards, in radians. */
typedef struct camera {
    siftcu_vec3 centre;
    double pan, tilt, roll;
    double log_zoom;
} camera;

/* The time is in frames of the take. */
typedef camera camera_path(double time);

/* Points on a box's faces, which hide nothing. It may be flat. */
typedef struct box {
    siftcu_vec3 low, high;
    int points;
    uint32_t layout, looks; /* seeds. Boxes with the same looks have the same descriptors */
    siftcu_vec3 velocity;
} box;

/* Frames from `first` up to `end`. */
typedef struct frame_range {
    int first, end;
} frame_range;

typedef struct take {
    const box *scenery; /* ends with one that has no points */
    camera_path *path;
    int frames;
    siftcu_lens lens;
    siftcu_vec2 readout;
    int points;        /* of a frame; 0 for the usual number */
    double slip;       /* the share of its motion along x that a track misses, so that a path drifts */
    frame_range blank; /* frames without points */
    bool loses_tracks; /* over those */
    bool is_undescribed;
    int track_step; /* the ids that are skipped after each track */
} take;

typedef struct filmed_frame {
    siftcu_tracked_frame tracked;
    siftcu_size picture;
    siftcu_camera_pose truth;
    const siftcu_vec3 *positions; /* of its points in the scene */
} filmed_frame;

/* Start from zeros, or with a first track. */
typedef struct footage {
    int count;
    filmed_frame *frames;
    int64_t next_track;
} footage;

siftcu_lens pinhole(double focal, double k1); /* of 640x360 */
siftcu_lens fisheye(double focal, double k1);

siftcu_camera_pose pose_of(camera view);

/* OpenCV's formulas, whether or not the point is in front. */
siftcu_vec2 true_projection(const siftcu_lens *lens, const siftcu_camera_pose *pose, siftcu_vec3 point);

/* Adds a take, after a cut if it is not the first. */
void film_more(footage *film, take plan);
footage film_take(take plan);

/* Where the track was when it was first seen. It must be one of the footage's. */
siftcu_vec3 true_position(const footage *film, int64_t track);

#endif
