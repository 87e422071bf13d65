/* A window that holds tracked frames, and all that is shown over them. It reports its own failures, and after one it
 * draws no more. */
#ifndef APP_COMMANDS_PLAY_VIEWER_H
#define APP_COMMANDS_PLAY_VIEWER_H

#include "app/commands/play/meters.h"
#include "app/pipeline/drawing.h"

#include <stdio.h>

typedef struct viewer {
    window *win;
    renderer *painter;
    bool on_cuda, failed;
    siftcu_error err;
    meters stats;
    double captured; /* of the frame loaded */

    /* Set `stale` after changing these, or the renderer. */
    hud_progress progress;
    bool hides_readout, shows_times, selecting;
    const hud_key *help; /* NULL unless it is shown */
    box selection;
    vec2 pointer;
    bool has_pointer;
    bool is_following; /* chosen points are being followed through other frames, */
    int64_t following; /* and have got to this one */
    bool stale;

    char message[128];
    double message_until, awake_until, last_drawn;
} viewer;

/* Shapes the window for the first frame. Needs a connected display. Close the viewer whether or not this succeeds. */
bool viewer_open(viewer *view, const siftcu_context_info *backend, const video_frame *first, render_view shown);

/* Call it before the pipeline closes. */
void viewer_close(viewer *view);

void viewer_name_input(viewer *view, const char *input);

/* These copy a step and its chosen points and surfaces, which from then on are what the viewer draws and saves. */
void viewer_load(viewer *view, const pipeline_step *step);
void viewer_load_chosen(viewer *view, const siftcu_tracked_frame *tracked);

/* Of the step that was loaded last. */
void viewer_load_pose(viewer *view, const render_pose *pose);

/* What is marked at a place in the window. */
chosen_handle viewer_pick(viewer *view, vec2 place);

/* Copies the levels of the step that was loaded last, if the view needs them. */
void viewer_load_levels(viewer *view, const pipeline_step *step);

/* Draws a newly loaded frame, and counts it as shown. */
void viewer_show(viewer *view);

/* Redraws if something has changed and no new frame has come to show it. Returns the seconds until it may have to
 * again, which are infinite for a window at rest. */
double viewer_refresh(viewer *view);

/* Shows a line of text for a moment. */
void viewer_say(viewer *view, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Takes that line away. */
void viewer_hush(viewer *view);

/* Shows the seek bar and describes the point under the pointer, for a moment or for as long as a pause lasts. */
void viewer_wake(viewer *view);

/* Writes the view and the readout. A failure is left in `err`, for the caller to report. */
bool viewer_write_png(viewer *view, FILE *file);

/* Saves a PNG in the working folder, under the first name that is free. */
void viewer_save_screenshot(viewer *view, const options *opts);

void viewer_print_summary(const viewer *view);

#endif
