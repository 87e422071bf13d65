/* The frames that the solver was given, which it knows only by their count. */
#ifndef APP_COMMANDS_SOLVE_TIMELINE_H
#define APP_COMMANDS_SOLVE_TIMELINE_H

#include "app/commands/track/record.h"
#include "app/output/paths.h"

#define SHOT_FOLDER_PREFIX "from-"

typedef struct timeline_frame {
    int64_t index;
    double time;
    track_picture picture;
    bool follows_cut;
    bool is_view;       /* of a data set */
    int shot;           /* that gives it a pose, or -1 */
    int64_t shot_start; /* the index of that shot's first frame */
} timeline_frame;

/* Start from zeros. */
typedef struct timeline {
    timeline_frame *frames;
    int count, capacity;
} timeline;

/* Fails, and says so, only without memory. */
bool timeline_add(timeline *line, const video_frame *frame, const siftcu_tracked_frame *tracked);

void timeline_assign_shot(timeline *line, const siftcu_shot *shot, int number);

/* Where a file of the posed frame's shot goes, within the results. */
pathname timeline_shot_path(const timeline_frame *frame, const char *name);

/* Where a program that plays at the nominal rate shows the frame, from 0. */
double timeline_place(const timeline_frame *frame);

void timeline_free(timeline *line);

#endif
