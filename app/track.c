/* siftcu track: a video's chained matches, as CSV. */
#include "app/commands.h"
#include "app/decimal.h"
#include "app/output.h"
#include "app/pipeline.h"
#include "app/report.h"

#include <string.h>

#define COLUMNS "frame,time,track,x,y,scale,angle,response"

enum { MAX_ROW_CHARS = 8 * DECIMAL_MAX_CHARS, BATCH_CHARS = 1 << 16 };

static char *format_point(char *text, const siftcu_track_point *point)
{
    const siftcu_keypoint *keypoint = &point->keypoint;
    text = decimal_whole(text, point->track, ',');
    text = decimal_fixed(text, keypoint->x, 3, ',');
    text = decimal_fixed(text, keypoint->y, 3, ',');
    text = decimal_fixed(text, keypoint->scale, 3, ',');
    text = decimal_fixed(text, keypoint->angle, 5, ',');
    return decimal_fixed(text, keypoint->response, 6, '\n');
}

static bool write_rows(output *out, const pipeline_step *step)
{
    char prefix[2 * DECIMAL_MAX_CHARS] = {0};
    const char *prefix_end = decimal_fixed(decimal_whole(prefix, step->frame->index, ','), step->frame->time, 6, ',');
    char batch[BATCH_CHARS + MAX_ROW_CHARS], *end = batch;
    for (int i = 0; i < step->tracked->count; i++) {
        memcpy(end, prefix, sizeof prefix); /* a fixed size is quicker than the exact one */
        end = format_point(end + (prefix_end - prefix), &step->tracked->points[i]);
        if (end - batch >= BATCH_CHARS || i == step->tracked->count - 1) {
            if (!output_write(out, batch, end))
                return false;
            end = batch;
        }
    }
    return true;
}

/* With no output, the summary is all there is. */
static int run(const options *opts, output *out)
{
    const pipeline_params params = {.results = out ? SIFTCU_MEMORY_HOST : SIFTCU_MEMORY_DEVICE};
    pipeline *pipe = pipeline_open(opts, &params);
    if (!pipe)
        return STATUS_FAILED;
    bool written = !out || output_write_line(out, COLUMNS);
    for (pipeline_step step; written && pipeline_next(pipe, &step);)
        written = !out || write_rows(out, &step);
    if (written)
        pipeline_print_summary(pipe);
    return pipeline_close(pipe);
}

int command_track(const options *opts)
{
    if (!opts->output)
        return run(opts, NULL);
    output out;
    return output_open(&out, opts) ? output_close(&out, run(opts, &out)) : STATUS_FAILED;
}
