/* A tracker's frames, kept in order. Each is checked, as it is added, against all that siftcu.h promises of any frame:
 * ids, ages, links, positions, the budget, the status, and the lists of chosen points and surfaces. */
#ifndef SIFTCU_TESTS_CLIP_H
#define SIFTCU_TESTS_CLIP_H

#include "tests/library/calls.h"
#include "tests/support/retouch.h"

enum { WIDTH = 240, HEIGHT = 180, BUDGET = 200, LONGEST_CLIP = 100 };

typedef struct clip {
    siftcu_tracker *tracker;
    int budget;
    int length;
    siftcu_tracked_frame frames[LONGEST_CLIP];
    int scene_start;  /* the last frame that was a first or a cut */
    int64_t fresh_id; /* above all so far */
} clip;

/* With a new tracker on the test's context. */
clip *new_clip(int budget);

/* For a frame that was received elsewhere. */
void add_frame(clip *video, siftcu_tracked_frame frame, siftcu_image image);

/* These track the next frame, and add it. */
siftcu_tracked_frame show_image(clip *video, siftcu_image image);
siftcu_tracked_frame show(clip *video, picture source);
siftcu_tracked_frame show_expecting(clip *video, picture source, siftcu_motion_status status);

siftcu_tracked_frame last_frame(const clip *video);

/* Scenes are WIDTH x HEIGHT, and differ by number. */
picture scene(uint32_t number, motion by);
picture blank_scene(uint8_t grey);
motion slow_pan(int frame);
motion repeat_motion(motion step, int times);

enum { OPENING = 5 }; /* frames, after which tracks are old enough to be missed */

/* Shows the first frames of scene 1 under a slow pan, and gives the last. */
siftcu_tracked_frame show_opening(clip *video);

position position_of(siftcu_track_point point);
float distance_between(position a, position b);
position apply_homography(const double *matrix, position from);

/* Where a position in a scene that has moved by `from` lies once it has moved by `to` instead. */
position carry_position(position at, motion from, motion to);

/* NULL if the frame has no point of that track. */
const siftcu_track_point *find_track(siftcu_tracked_frame frame, int64_t track);

/* What became of an earlier frame's points. */
typedef struct survival {
    int count;          /* of those asked about */
    int kept;           /* that have a point of the same track in the later frame */
    int wrong;          /* of those, more than a pixel from the truth */
    int background;     /* of those, marked as background */
    float median_error; /* in pixels */
    char text[128];     /* all of these, for a message */
} survival;

static const box whole_scene = {0, 0, WIDTH, HEIGHT};

/* Asks about the points in `area` of the earlier frame that the motion leaves well inside the later one. */
survival measure_survival(siftcu_tracked_frame earlier, motion from, siftcu_tracked_frame later, motion to, box area);

/* At least this share is kept, nearly all of it in the right place. */
void require_survival(survival got, float share, const char *what);

int count_within(siftcu_tracked_frame frame, box area, float depth);

void require_same_fit(siftcu_fit got, siftcu_fit wanted, const char *what, int number);
void require_same_frame(siftcu_tracked_frame got, siftcu_tracked_frame wanted, int number);

#endif
