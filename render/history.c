#include "render/history.h"

#include <math.h>

/* How far a corner may drift from its place in the pinned frame, as a share of the frame's sides, before little
 * of the two is left in common. */
#define MAX_DRIFT 0.6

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

bool history_add(history *frames, const render_frame *frame, siftcu_error *err)
{
    if (frame->tracked.frames_back <= 1) /* otherwise the current frame was lost, and is passed over */
        frames->previous = frames->current;
    frames->since_pinned = siftcu_chain_motion(frames->since_pinned, &frame->tracked);
    frames->since_pinned.broken |= frame->jumped;

    frame_store *spare = frames->stores;
    while (spare == frames->previous || spare == frames->pinned)
        spare++;
    frames->current = spare;
    return frame_store_load(spare, frame, err);
}

void history_pin(history *frames)
{
    frames->pinned = frames->current;
    frames->since_pinned = (siftcu_motion_chain)SIFTCU_MOTION_CHAIN_START;
}

bool history_overlaps_pinned(const history *frames)
{
    if (!frames->pinned || frames->since_pinned.broken)
        return false;
    const siftcu_mat3 to_pinned = siftcu_mat3_invert(frames->since_pinned.to_current);
    const int width = frame_store_width(frames->current), height = frame_store_height(frames->current);
    for (int i = 0; i < 4; i++) {
        const vec2 corner = {(i & 1) * width, (i >> 1) * height}, moved = siftcu_mat3_project(to_pinned, corner);
        if (!(fabs(moved.x - corner.x) < MAX_DRIFT * width && fabs(moved.y - corner.y) < MAX_DRIFT * height))
            return false;
    }
    return true;
}
