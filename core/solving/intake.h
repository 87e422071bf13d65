/* Makes views of a tracker's frames, and chooses the keyframes among them. It goes by the tracks alone, so the choice
 * holds whatever the lens turns out to be. */
#ifndef SIFTCU_CORE_SOLVING_INTAKE_H
#define SIFTCU_CORE_SOLVING_INTAKE_H

#include "core/solving/view.h"

enum { SIFTCU_LEAST_MARKS = 8 }; /* fewer give no pose that can be checked */

/* A frame's points, and the camera's motion since. */
typedef struct siftcu_waypoint {
    siftcu_buffer points;
    int count;
    siftcu_motion_chain motion;
} siftcu_waypoint;

typedef struct siftcu_intake {
    siftcu_path_params params; /* but for its lens */
    siftcu_lens given;
    bool has_lens;

    bool is_eager;   /* for keyframes. The caller may set it, if the frames between them cannot be posed well */
    bool is_sparing; /* of them, in a long shot. That suits a caller who adjusts them all together */
    int64_t frames, next_track;
    int64_t keyframes; /* since the last cut */
    bool is_cut;
    bool has_moved;       /* the camera, as the last baseline shows */
    bool follows_caption; /* the tracker does, so that what it calls foreground is the scene */
    siftcu_waypoint keyframe, last;

    /* Only frames with enough points become views. The previous one's velocities are complete, and it may be made a
     * keyframe late, if the current one has lost too much. */
    siftcu_view current, previous, spare;
    bool is_usable, promotes_previous; /* of the frame last added */
} siftcu_intake;

siftcu_status siftcu_intake_init(siftcu_intake *intake, const siftcu_path_params *params, siftcu_error *err);
void siftcu_intake_uninit(siftcu_intake *intake);

/* A frame is added in two steps, so that a failure changes nothing. The first checks it, allocates, and decides whether
 * it is a keyframe, as the spare view then shows. */
siftcu_status siftcu_intake_prepare(siftcu_intake *intake, const siftcu_tracked_frame *frame, siftcu_size picture,
                                    siftcu_error *err);
void siftcu_intake_commit(siftcu_intake *intake, const siftcu_tracked_frame *frame);

/* The whole id of a mark's track. */
int64_t siftcu_track_id(const siftcu_intake *intake, unsigned low_bits);

#endif
