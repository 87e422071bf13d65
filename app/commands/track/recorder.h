/* Records what the viewer would draw, without its readout, as a video. It reports its own failures. */
#ifndef APP_COMMANDS_TRACK_RECORDER_H
#define APP_COMMANDS_TRACK_RECORDER_H

#include "app/output/output.h"
#include "app/pipeline/drawing.h"
#include "app/pipeline/steady_preview.h"
#include "video/encode/encoder.h"

/* Start from {.out, .pipe}. With no output it does nothing. */
typedef struct recorder {
    output *out;
    const pipeline *pipe;
    steady_preview steady;
    offscreen_renderer offscreen;
    video_encoder *encoder;
    bool started, failed;
    siftcu_error err;
} recorder;

/* The first frame sets the video's size. The pose is read only for a view that needs it. */
bool recorder_add(recorder *rec, const pipeline_step *step, const render_pose *pose);

/* Completes the file. Call it before the pipeline closes. Gives false if the recorder has failed at any time. */
bool recorder_close(recorder *rec);

#endif
