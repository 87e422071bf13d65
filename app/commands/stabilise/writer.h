/* Warps frames, several at a time, and encodes them on a thread of its own. It reports its own failures. */
#ifndef APP_COMMANDS_STABILISE_WRITER_H
#define APP_COMMANDS_STABILISE_WRITER_H

#include "app/output/output.h"
#include "app/pipeline/pipeline.h"
#include "video/encode/encoder.h"

typedef struct steady_writer steady_writer;

/* The encoder and its output are the writer's until it stops. NULL on failure. */
steady_writer *steady_writer_start(pipeline *pipe, video_encoder *encoder, output *out);

/* Takes a frame that was kept from the pipeline, and gives it back later. Gives false once nothing more can be written.
 */
bool steady_writer_add(steady_writer *writer, const video_frame *kept, const siftcu_mesh *mesh, double time);

/* Encodes the frames that wait, and frees the writer. Gives false if it failed, which a reader that left is not. */
bool steady_writer_stop(steady_writer *writer);

#endif
