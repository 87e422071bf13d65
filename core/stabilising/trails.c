#include "core/stabilising/trails.h"

#include <stdlib.h>

void siftcu_trails_uninit(siftcu_trails *trails)
{
    free(trails->buffer.memory);
    free(trails->spare.memory);
}

siftcu_status siftcu_trails_reserve(siftcu_trails *trails, const siftcu_tracked_frame *frame, siftcu_error *err)
{
    return siftcu_reserve(&trails->spare, ((size_t)trails->count + frame->count) * sizeof(siftcu_trail), err);
}

/* Gives how many it has kept: 1 or 0. */
static int keep_hidden(siftcu_trail *to, const siftcu_trail *from)
{
    if (!from->anchored || from->hidden >= SIFTCU_MAX_HIDDEN_FRAMES)
        return 0;
    *to = *from;
    to->seen = 0;
    to->hidden++;
    return 1;
}

static void extend(siftcu_trail *trail, const siftcu_canvas *canvas, const siftcu_track_point *point)
{
    trail->positions[0] = trail->positions[1];
    trail->positions[1] = trail->positions[2];
    trail->positions[2] = siftcu_to_canvas(canvas, point->keypoint.x, point->keypoint.y);
    trail->seen = siftcu_min(trail->seen + 1, SIFTCU_SPAN);
    trail->hidden = 0;
    trail->is_background = point->background;
}

void siftcu_trails_add(siftcu_trails *trails, const siftcu_canvas *canvas, const siftcu_tracked_frame *frame)
{
    const siftcu_buffer filled = trails->spare;
    const siftcu_trail *old = trails->trails;
    siftcu_trail *merged = filled.memory;
    int count = 0, next = 0;
    for (int i = 0; i < frame->count; i++) {
        const siftcu_track_point *point = &frame->points[i];
        for (; next < trails->count && old[next].track < point->track; next++)
            count += keep_hidden(&merged[count], &old[next]);
        const bool is_known = next < trails->count && old[next].track == point->track;
        merged[count] = is_known ? old[next++] : (siftcu_trail){.track = point->track};
        extend(&merged[count++], canvas, point);
    }
    for (; next < trails->count; next++)
        count += keep_hidden(&merged[count], &old[next]);
    *trails = (siftcu_trails){.trails = merged, .count = count, .buffer = filled, .spare = trails->buffer};
}
