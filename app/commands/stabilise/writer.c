#include "app/commands/stabilise/writer.h"

#include "app/cli/report.h"
#include "app/commands/stabilise/warped_picture.h"
#include "app/output/write_queue.h"

#include <stdlib.h>

#define SLOTS 4 /* one each being warped, downloaded and encoded, and one to even out their pace */

typedef struct slot {
    const video_frame *original;
    double time;
    warped_picture warped;
} slot;

struct steady_writer {
    pipeline *pipe;
    video_encoder *encoder;
    output *out;
    write_queue *queue;
    slot slots[SLOTS];
    bool failed_to_warp, failed_to_write; /* the caller's, and the thread's */
};

static bool write_slot(void *owner, int index)
{
    steady_writer *writer = owner;
    slot *from = &writer->slots[index];
    siftcu_error err;
    if (!warped_picture_wait(&from->warped, &err)) {
        writer->failed_to_write = true;
        return report_error("%s", err.message);
    }
    if (video_encoder_add_native(writer->encoder, &from->warped.result, from->time, &err))
        return true;
    writer->failed_to_write = !output_excuse_failure(writer->out, &err);
    return false;
}

steady_writer *steady_writer_start(pipeline *pipe, video_encoder *encoder, output *out)
{
    steady_writer *writer = malloc(sizeof *writer);
    if (!writer) {
        report_error("out of memory");
        return NULL;
    }
    *writer = (steady_writer){.pipe = pipe, .encoder = encoder, .out = out};
    writer->queue = write_queue_start(SLOTS, write_slot, writer);
    if (writer->queue)
        return writer;
    free(writer);
    return NULL;
}

bool steady_writer_add(steady_writer *writer, const video_frame *kept, const siftcu_mesh *mesh, double time)
{
    int index;
    if (!write_queue_reserve(writer->queue, &index))
        return false;
    slot *vacant = &writer->slots[index];
    video_release_whole(vacant->original);
    vacant->original = kept;
    vacant->time = time;
    siftcu_error err;
    writer->failed_to_warp = !warped_picture_start(&vacant->warped, pipeline_context(writer->pipe), kept, mesh, &err);
    if (writer->failed_to_warp)
        return report_error("%s", err.message);
    write_queue_submit(writer->queue);
    return true;
}

bool steady_writer_stop(steady_writer *writer)
{
    write_queue_stop(writer->queue);
    const bool failed = writer->failed_to_warp || writer->failed_to_write;
    for (int i = 0; i < SLOTS; i++)
        warped_picture_free(&writer->slots[i].warped, pipeline_context(writer->pipe));
    free(writer);
    return !failed;
}
