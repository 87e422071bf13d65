/* Records what the viewer would draw, without its readout, as a video. The caller's thread only draws, and another
 * encodes. It reports its own failures. */
#ifndef APP_COMMANDS_TRACK_RECORDER_H
#define APP_COMMANDS_TRACK_RECORDER_H

#include "app/output/output.h"
#include "app/output/write_queue.h"
#include "app/pipeline/drawing.h"
#include "app/pipeline/steady_preview.h"
#include "render/readback.h"
#include "video/encode/encoder.h"

#define RECORDER_SLOTS 4 /* one each being drawn, read back and encoded, and one to even out their pace */

typedef struct recorder_slot {
    readback_buffer picture;
    double time;
} recorder_slot;

/* Start from {.out, .pipe}. With no output it does nothing. */
typedef struct recorder {
    output *out;
    const pipeline *pipe;
    steady_preview steady;
    offscreen_renderer offscreen;
    readback reader;
    recorder_slot slots[RECORDER_SLOTS];
    recorder_slot *arriving; /* the last that was drawn, which the queue does not have yet */
    write_queue *queue;
    video_encoder *encoder; /* the queue's thread's, while that runs */
    bool started;
    bool failed_to_draw, failed_to_write; /* the caller's, and the thread's */
} recorder;

/* The first frame sets the video's size. The pose is read only for a view that needs it. Gives false once nothing more
 * can be written. */
bool recorder_add(recorder *rec, const pipeline_step *step, const render_pose *pose);

/* Completes the file. Call it before the pipeline closes. Gives false if the recorder has failed at any time. */
bool recorder_close(recorder *rec);

#endif
