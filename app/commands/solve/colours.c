/* To fetch every frame from the GPU would slow the tracking. A track that misses all that are fetched takes the colour
 * at its place in the last of them. */
#include "app/commands/solve/colours.h"

#include "app/cli/report.h"
#include "video/pixels/colours.h"

#include <stdlib.h>
#include <string.h>

#define FETCH_PERIOD 4 /* frames */

static bool reserve(track_colours *colours, int64_t track)
{
    if (track < colours->capacity)
        return true;
    const int64_t capacity = 2 * track + 1;
    track_colour *grown = reallocarray(colours->by_track, capacity, sizeof *grown);
    if (!grown)
        return report_error("out of memory");
    memset(grown + colours->capacity, 0, (capacity - colours->capacity) * sizeof *grown);
    colours->by_track = grown;
    colours->capacity = capacity;
    return true;
}

/* Photographs lie far apart. */
static bool is_due(const track_colours *colours, const pipeline_step *step)
{
    return colours->frames % FETCH_PERIOD == 0 || step->tracked->status != SIFTCU_MOTION_OK || step->frame->file;
}

bool track_colours_add(track_colours *colours, const pipeline_step *step)
{
    const colour_source source = is_due(colours, step) ? COLOUR_OWN_FRAME : COLOUR_EARLIER_FRAME;
    colours->frames++;
    if (source == COLOUR_OWN_FRAME && !frame_copy_take(&colours->copy, &(pipeline_step){.frame = step->frame}))
        return false;
    for (int i = 0; i < step->tracked->count; i++) {
        const siftcu_track_point *point = &step->tracked->points[i];
        if (!reserve(colours, point->track))
            return false;
        track_colour *colour = &colours->by_track[point->track];
        if (colour->source < source) {
            video_sample_srgb(&colours->copy.frame, point->keypoint.x, point->keypoint.y, colour->rgb);
            colour->source = source;
        }
    }
    return true;
}

const uint8_t *track_colours_find(const track_colours *colours, int64_t track)
{
    return colours->by_track[track].rgb;
}

void track_colours_free(track_colours *colours)
{
    frame_copy_free(&colours->copy);
    free(colours->by_track);
}
