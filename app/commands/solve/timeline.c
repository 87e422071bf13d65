#include "app/commands/solve/timeline.h"

#include "app/cli/report.h"
#include "app/pipeline/growth.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

bool timeline_add(timeline *line, const video_frame *frame, const siftcu_tracked_frame *tracked)
{
    timeline_frame *grown = grow_if_full(line->frames, sizeof *grown, line->count, &line->capacity);
    if (!grown)
        return report_error("out of memory");
    line->frames = grown;
    line->frames[line->count++] = (timeline_frame){
        .index = frame->index,
        .time = frame->time,
        .picture = track_record_of(frame, tracked).picture,
        .follows_cut = tracked->status == SIFTCU_MOTION_CUT || tracked->status == SIFTCU_MOTION_FIRST,
        .shot = -1,
    };
    return true;
}

void timeline_assign_shot(timeline *line, const siftcu_shot *shot, int number)
{
    for (int i = 0; i < shot->frame_count; i++) {
        timeline_frame *frame = &line->frames[shot->frames[i].frame];
        frame->shot = number;
        frame->shot_start = line->frames[shot->frames[0].frame].index;
    }
}

pathname timeline_shot_path(const timeline_frame *frame, const char *name)
{
    pathname path;
    if (frame->shot == 0)
        snprintf(path.text, sizeof path.text, "%s", name);
    else
        snprintf(path.text, sizeof path.text, SHOT_FOLDER_PREFIX "%" PRId64 "/%s", frame->shot_start, name);
    return path;
}

double timeline_place(const timeline_frame *frame)
{
    return frame->time / frame->picture.duration;
}

void timeline_free(timeline *line)
{
    free(line->frames);
}
