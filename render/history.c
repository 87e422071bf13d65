#include "render/history.h"

#include <math.h>

/* How far a corner may stray from its place in the pinned frame, as a share of the frame's sides. */
#define MAX_STRAY 0.6

void history_init(history *frames, int device)
{
    *frames = (history){0};
    for (int i = 0; i < HISTORY_STORES; i++)
        frame_store_init(&frames->stores[i], device);
}

void history_uninit(history *frames)
{
    for (int i = 0; i < HISTORY_STORES; i++)
        frame_store_uninit(&frames->stores[i]);
}

static void follow_motion(history *frames, const siftcu_tracked_frame *tracked)
{
    const warp motion = tracked->motion.found ? matrix_of(tracked->motion.matrix) : MATRIX_IDENTITY;
    frames->pinned_to_current = matrix_multiply(motion, frames->pinned_to_previous);
    frames->broken |= tracked->status == SIFTCU_MOTION_FIRST || tracked->status == SIFTCU_MOTION_CUT;
}

bool history_add(history *frames, const render_frame *frame, siftcu_error *err)
{
    if (frame->tracked.frames_back <= 1) { /* otherwise the current frame was lost, and is passed over */
        frames->previous = frames->current;
        frames->pinned_to_previous = frames->pinned_to_current;
    }
    follow_motion(frames, &frame->tracked);

    frame_store *spare = frames->stores;
    while (spare == frames->previous || spare == frames->pinned)
        spare++;
    frames->current = spare;
    return frame_store_load(spare, frame, err);
}

void history_pin(history *frames)
{
    frames->pinned = frames->current;
    frames->pinned_to_current = frames->pinned_to_previous = MATRIX_IDENTITY;
    frames->broken = false;
}

bool history_overlaps_pinned(const history *frames)
{
    if (!frames->pinned || frames->broken)
        return false;
    const warp to_pinned = warp_invert(frames->pinned_to_current);
    const int width = frame_store_width(frames->current), height = frame_store_height(frames->current);
    for (int i = 0; i < 4; i++) {
        const vec2 corner = {(i & 1) * width, (i >> 1) * height}, moved = warp_apply(to_pinned, corner);
        if (!(fabs(moved.x - corner.x) < MAX_STRAY * width && fabs(moved.y - corner.y) < MAX_STRAY * height))
            return false;
    }
    return true;
}
