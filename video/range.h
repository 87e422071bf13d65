/* Which frames a position or a stretch of time takes in. */
#ifndef VIDEO_RANGE_H
#define VIDEO_RANGE_H

#include "video/source.h"

#include <math.h>

/* Times are written to the microsecond, and one that is read back must name the same frame. */
#define VIDEO_TIME_TOLERANCE 1e-6

static inline bool video_time_reaches(double time, double mark)
{
    return time >= mark - VIDEO_TIME_TOLERANCE;
}

/* A position's time of 0 asks for nothing, since a first frame's time can be negative. */
static inline bool video_is_before(int64_t index, double time, video_position position)
{
    return index < position.index || (position.time > 0 && !video_time_reaches(time, position.time));
}

/* About how many of the input's frames a pass will give; 0 if that is unknown. */
static inline int64_t video_count_wanted_frames(const video_source_params *params, const video_info *whole)
{
    const video_options *options = &params->options;
    int64_t frames = whole->frames;
    if (frames > 0 && whole->duration > 0) {
        const double seconds = fmin(whole->duration - options->start, options->duration ? options->duration : INFINITY);
        frames = (int64_t)fmax(1, round((double)frames * seconds / whole->duration));
    }
    return params->max_frames > 0 && (frames == 0 || params->max_frames < frames) ? params->max_frames : frames;
}

#endif
